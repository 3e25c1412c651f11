# shellcheck shell=bash
# Congestion where TCP fills every buffer until it drops packets, as on plain Ethernet.
# shellcheck source=validation/emulated/congestion.sh
source "$STUDY/congestion.sh"
fit_queues drop-tail --emu queue=256KiB --emu window=1MiB

under alltoall 64KiB 1 5 2 6 3 7
under put_incast 4KiB 1 2 3 5
under get_broadcast 4KiB 5 6 7 1
under alltoall,put_incast 4KiB 1 5 6 2 3 7

# shellcheck shell=bash
# Congestion on the emulator as it comes: small TCP windows, and queues that never overflow.
# shellcheck source=validation/emulated/congestion.sh
source "$STUDY/congestion.sh"
fit_queues lossless

# An alltoall's thirty streams of 4 KiB messages would be bound by the CPUs.
under alltoall 64KiB 1 5 2 6 3 7
under alltoall 256KiB 1 2 5 6
under put_incast 4KiB 1 2 3 5
under get_broadcast 4KiB 5 6 7 1
under broadcast 8KiB 5 6 2
under alltoall,put_incast 4KiB 1 5 6 2 3 7
under broadcast,put_incast 16KiB 6 7 1 2 3 5
under get_broadcast,put_incast 32KiB 5 6 1 2 3 7

under alltoall 32KiB 1 2 3 5 6
under put_incast 128KiB 1 2 3 6 7 5
under alltoall,get_broadcast 8KiB 1 2 5 6 7 3

# shellcheck shell=bash
# Congestion where TCP fills every buffer until it drops packets, as on plain Ethernet.
# shellcheck source=validation/emulated/congestion.sh
source "$STUDY/congestion.sh"
congestion_study drop-tail --emu queue=256KiB --emu window=1MiB

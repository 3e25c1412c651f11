# shellcheck shell=bash
# Congestion on the emulator as it comes: small TCP windows, and queues that never overflow.
# shellcheck source=validation/emulated/congestion.sh
source "$STUDY/congestion.sh"
congestion_study lossless

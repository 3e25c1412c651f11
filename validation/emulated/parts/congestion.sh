# shellcheck shell=bash
# Congestion on the emulator as it comes: small TCP windows, and queues that never overflow.
# shellcheck source=validation/emulated/congestion.sh
source "$STUDY/congestion.sh"
fit_queues lossless
under_each_congestor

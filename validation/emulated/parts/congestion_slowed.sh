# shellcheck shell=bash
# Congestion on links a third as fast, where two cores keep up with every congestor.
# shellcheck source=validation/emulated/congestion.sh
source "$STUDY/congestion.sh"
CALIBRATION=$PWD/calibration.json
measure "$STUDY/calibration.toml" "$CALIBRATION" --launches 1 --emu slowdown=3
fit_queues slowed --emu slowdown=3
under_each_congestor

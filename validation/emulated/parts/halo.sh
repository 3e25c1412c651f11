# shellcheck shell=bash
# A halo exchange that knows nothing of mpitwin, timed by `exec` on the cluster and on its twin.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

mpicc -O2 "$ROOT/examples/halo.c" -o halo-mpi
smpicc -O2 "$ROOT/examples/halo.c" -o halo-smpi

# run_time EXEC_ARGUMENT...
run_time() {
  "$MPITWIN" exec --ranks 8 "$@" | awk '/^run time/ { print $3 }'
}

# halo PLACEMENT COLUMNS STEPS SLOWDOWN
halo() {
  local emulated predicted
  scaled_twin 'node-|rack-' "$(awk "BEGIN { print 1 / $4 }")" >twin.xml
  emulated=$(run_time --backend emu --platform "$PLATFORM" --emu "slowdown=$4" --launches 3 \
    --set "placement=$1" -- ./halo-mpi "$2" "$3")
  predicted=$(run_time --platform twin.xml --set "placement=$1" -- ./halo-smpi "$2" "$3")
  echo "emulated $emulated s, twin $predicted s"
  check "halo of $(($2 / 128)) KiB, $1, $((200 / $4)) Mbit/s, error in %" \
    "$(percent_off "$predicted" "$emulated")" '<=' 10
}

halo block 32768 40 1
halo interleaved 32768 10 1
# Here the CPUs that all hosts share begin to show, and on slower links they show less.
halo block 8192 100 1
halo block 8192 50 2

# shellcheck shell=bash
# A halo exchange that knows nothing of mpitwin, timed by `exec` on the cluster and on its twin.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

mpicc -O2 "$ROOT/examples/halo.c" -o halo-mpi
smpicc -O2 "$ROOT/examples/halo.c" -o halo-smpi

# halo PLACEMENT COLUMNS STEPS SLOWDOWN
halo() {
  local name=$1-$2-$4 job=(--ranks 8 --set "placement=$1")
  scaled_twin 'node-|rack-' "$(awk "BEGIN { print 1 / $4 }")" >"$name.xml"
  "$MPITWIN" exec --backend emu --platform "$PLATFORM" "${job[@]}" --launches 3 --emu "slowdown=$4" \
    --out "$name.json" -- ./halo-mpi "$2" "$3" | tail -n 1
  "$MPITWIN" exec --platform "$name.xml" "${job[@]}" \
    --out "$name.twin.json" -- ./halo-smpi "$2" "$3" | tail -n 1
  check "halo of $(($2 / 128)) KiB, $1, $((200 / $4)) Mbit/s, error in %" \
    "$(percent_off "$(column_of "$name.twin.json" p50)" "$(column_of "$name.json" p50)")" '<=' 10
}

halo block 32768 40 1
halo interleaved 32768 10 1
# Here the CPUs that all hosts share begin to show, and on slower links they show less.
halo block 8192 100 1
halo block 8192 50 2

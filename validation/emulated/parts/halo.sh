# shellcheck shell=bash
# A halo exchange that knows nothing of mpitwin, timed by `exec` on the cluster and on its twin.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

mpicc -O2 "$ROOT/examples/halo.c" -o halo-mpi
smpicc -O2 "$ROOT/examples/halo.c" -o halo-smpi

# halo PLACEMENT COLUMNS STEPS
halo() {
  local name=$1-$2 job=(--ranks 8 --set "placement=$1")
  "$MPITWIN" exec --backend emu --platform "$PLATFORM" "${job[@]}" --launches 3 \
    --out "$name.json" -- ./halo-mpi "$2" "$3" | tail -n 1
  "$MPITWIN" exec --platform "$TWIN" "${job[@]}" \
    --out "$name.twin.json" -- ./halo-smpi "$2" "$3" | tail -n 1
  check "halo of $(($2 / 128)) KiB, $1, error in %" \
    "$(percent_off "$(column_of "$name.twin.json" p50)" "$(column_of "$name.json" p50)")" '<=' 10
}

halo block 32768 40
halo interleaved 32768 10
halo block 8192 100

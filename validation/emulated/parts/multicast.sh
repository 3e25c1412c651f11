# shellcheck shell=bash
# The multicast library against the link's bound and against MPI_Bcast. To add MPICH, set
# MPICH_RANK_PROGRAM to an mpitwin-mpi that is built for it.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

bound=$(awk 'BEGIN { print 4194304 / (25000000 * (9000 - 52) / (9000 + 14)) }')
over() { awk -v a="${1:?}" -v b="${2:?}" 'BEGIN { printf "%.3f\n", a / b }'; }

# race NAME [OPTION...]: prints the times of MPI_Bcast and of auto, from one launch.
race() {
  local result=$placement.$1.json variant
  measure "$STUDY/multicast_large.toml" "$result" --set "placement=$placement" "${@:2}"
  for variant in library auto; do
    column_of "$result" p50 metric=completion_time "variant=$variant"
  done | paste -s
}

# forced ALGORITHM SEGMENT [OPTION...]: the same with Open MPI held to one of its algorithms.
forced() {
  OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=$1 \
    OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=$2 race "$1.$2" "${@:3}"
}

for placement in ${PLACEMENTS:-block interleaved}; do
  read -r default ours < <(race default)
  echo "$placement: bound $bound s, auto $ours s, Open MPI $default s"
  check "auto over the bound, $placement" "$(over "$ours" "$bound")" '<=' 1.15
  check "Open MPI's default over auto, $placement" "$(over "$default" "$ours")" '>=' 4

  # A heat of all nine on 1 MiB, then the fastest at three segment sizes beside auto.
  for algorithm in {1..9}; do
    echo "$(forced "$algorithm" 16384 --set algorithms=library --set sizes=1MiB \
      --set repetitions=1) $algorithm"
  done >"$placement.heat.txt"
  read -r _ algorithm < <(sort -g "$placement.heat.txt")
  for segment in 8192 16384 32768; do
    echo "$(forced "$algorithm" "$segment" --set repetitions=5) $segment"
  done >"$placement.final.txt"
  read -r best ours segment < <(sort -g "$placement.final.txt")
  echo "$placement: Open MPI's algorithm $algorithm in segments of $segment B $best s, auto $ours s"
  if [[ $placement == block ]]; then
    check "auto over Open MPI's best, block" "$(over "$ours" "$best")" '<=' 1.03
  else
    check "Open MPI's best over auto, interleaved" "$(over "$best" "$ours")" '>=' 1.5
  fi

  [[ -n ${MPICH_RANK_PROGRAM:-} ]] || continue
  read -r default ours < <(race mpich --launcher mpiexec.mpich --rank-program "$MPICH_RANK_PROGRAM")
  echo "$placement under MPICH: auto $ours s, MPI_Bcast $default s"
done
[[ -n ${MPICH_RANK_PROGRAM:-} ]] || echo "MPICH is skipped: MPICH_RANK_PROGRAM is not set"

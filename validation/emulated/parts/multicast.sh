# shellcheck shell=bash
# The multicast library against the link's bound and against MPI_Bcast. To add MPICH, set
# MPICH_RANK_PROGRAM to an mpitwin-mpi that is built for it.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

scenario=$STUDY/multicast_large.toml
bound=$(awk 'BEGIN { print 4194304 / (25000000 * (9000 - 52) / (9000 + 14)) }')
time_of() { column_of "$1" p50 metric=completion_time "variant=$2"; }
over() { awk -v a="${1:?}" -v b="${2:?}" 'BEGIN { printf "%.3f\n", a / b }'; }

# forced PLACEMENT ALGORITHM SEGMENT REPETITIONS: prints "seconds algorithm segment".
forced() {
  OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=$2 \
    OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=$3 \
    measure "$scenario" "$1.$2.$3.json" --set "placement=$1" --set algorithms=library \
    --set "repetitions=$4"
  echo "$(time_of "$1.$2.$3.json" library) $2 $3"
}

for placement in ${PLACEMENTS:-block interleaved}; do
  measure "$scenario" "$placement.json" --set "placement=$placement"
  ours=$(time_of "$placement.json" auto)
  default=$(time_of "$placement.json" library)
  # Each of Open MPI's algorithms once, then the fastest of them at three segment sizes.
  for algorithm in {1..9}; do forced "$placement" "$algorithm" 16384 1; done >"$placement.all.txt"
  read -r _ algorithm _ < <(sort -g "$placement.all.txt")
  for segment in 8192 16384 32768; do
    forced "$placement" "$algorithm" "$segment" 3
  done >"$placement.best.txt"
  read -r forced algorithm segment < <(sort -g "$placement.best.txt")
  echo "$placement: bound $bound s, auto $ours s, Open MPI $default s," \
    "its algorithm $algorithm in segments of $segment B $forced s"
  check "auto over the bound, $placement" "$(over "$ours" "$bound")" '<=' 1.15
  check "Open MPI's default over auto, $placement" "$(over "$default" "$ours")" '>=' 4
  if [[ $placement == block ]]; then
    check "auto over Open MPI's best, block" "$(over "$ours" "$forced")" '<=' 1.03
  else
    check "Open MPI's best over auto, interleaved" "$(over "$forced" "$ours")" '>=' 1.5
  fi

  [[ -n ${MPICH_RANK_PROGRAM:-} ]] || continue
  measure "$scenario" "$placement.mpich.json" --set "placement=$placement" \
    --launcher mpiexec.mpich --rank-program "$MPICH_RANK_PROGRAM"
  echo "$placement under MPICH: auto $(time_of "$placement.mpich.json" auto) s," \
    "MPI_Bcast $(time_of "$placement.mpich.json" library) s"
done
[[ -n ${MPICH_RANK_PROGRAM:-} ]] || echo "MPICH is skipped: MPICH_RANK_PROGRAM is not set"

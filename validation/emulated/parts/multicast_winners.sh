# shellcheck shell=bash
# Whether the twin names the same fastest multicast algorithm as the cluster.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

# standings RESULT BYTES: "seconds algorithm", the fastest first. `auto` is one of the others.
standings() {
  local rows=(metric=completion_time "bytes=$2")
  paste <(column_of "$1" p50 "${rows[@]}") <(column_of "$1" variant "${rows[@]}") |
    grep -vw auto | sort -g
}

# winners PLACEMENT SIZES LAUNCHES REPETITIONS
winners() {
  local name=$1.$2 bytes best winner second predicted
  local job=(--set "placement=$1" --set "sizes=$2" --launches "$3" --set "repetitions=$4" --set warm_up=0)
  measure "$STUDY/multicast_winners.toml" "$name.json" "${job[@]}"
  predict "$STUDY/multicast_winners.toml" "$name.twin.json" "${job[@]}"
  for bytes in $(column_of "$name.json" bytes metric=link_bound); do
    { read -r best winner && read -r second _; } < <(standings "$name.json" "$bytes")
    read -r _ predicted < <(standings "$name.twin.json" "$bytes")
    echo "$1 $bytes $winner $(percent_off "$second" "$best") $predicted"
  done
}

# The smaller the message, the more its time moves from launch to launch.
for placement in block interleaved; do
  winners $placement 8,4KiB,16KiB 11 15
  winners $placement 64KiB,256KiB 3 5
  winners $placement 1MiB 1 3
done >winners.txt

echo "placement bytes winner lead_percent twin" | cat - winners.txt |
  awk '{ printf "%-12s %8s  %-15s %12s  %s\n", $1, $2, $3, $4, $5 }'
check "sizes at which one algorithm leads by more than 10%" \
  "$(awk '$4 > 10' winners.txt | wc -l)" '>=' 1
check "those of them at which the twin names another" \
  "$(awk '$4 > 10 && $3 != $5' winners.txt | wc -l)" == 0

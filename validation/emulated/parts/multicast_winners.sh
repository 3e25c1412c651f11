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

for placement in block interleaved; do
  measure "$STUDY/multicast_winners.toml" "$placement.json" --set "placement=$placement"
  predict "$STUDY/multicast_winners.toml" "$placement.twin.json" --set "placement=$placement"
  for bytes in $(column_of "$placement.json" bytes metric=link_bound); do
    { read -r best winner && read -r second _; } < <(standings "$placement.json" "$bytes")
    read -r _ predicted < <(standings "$placement.twin.json" "$bytes")
    echo "$placement $bytes $winner $(percent_off "$second" "$best") $predicted"
  done
done >winners.txt

echo "placement bytes winner lead_percent twin" | cat - winners.txt |
  awk '{ printf "%-12s %8s  %-15s %12s  %s\n", $1, $2, $3, $4, $5 }'
check "sizes at which one algorithm leads by more than 10%" \
  "$(awk '$4 > 10' winners.txt | wc -l)" '>=' 1
check "those of them at which the twin names another" \
  "$(awk '$4 > 10 && $3 != $5' winners.txt | wc -l)" == 0

# shellcheck shell=bash
# Spelled-out collectives, with ranks in rack order and interleaved, against the twin's prediction.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

# The tolerance is the target for the worst cell.
large=(--min-size 256KiB --tolerance 15)

# status_of COMMAND...
status_of() {
  local status=0
  "$@" &>/dev/null || status=$?
  echo $status
}

scaled_twin 'rack-' 2 >doubled.xml

for placement in block interleaved; do
  measure "$STUDY/collectives.toml" $placement.json --set placement=$placement
  echo "Placement: $placement"
  "$MPITWIN" validate $placement.json --platform "$TWIN" "${large[@]}" --html $placement.html || (($? == 1))
  "$MPITWIN" validate $placement.json --platform "$TWIN" "${large[@]}" --csv 2>/dev/null >$placement.csv || (($? == 1))
  check "$placement, 256 KiB and above: validate exits with" \
    "$(status_of "$MPITWIN" validate $placement.json --platform "$TWIN" "${large[@]}")" == 0
  check "$placement, uplinks doubled: validate exits with" \
    "$(status_of "$MPITWIN" validate $placement.json --platform doubled.xml "${large[@]}")" == 1
done

for placement in block interleaved; do csv_column p50_ratio judged=yes <$placement.csv; done |
  while read -r ratio; do percent_off "$ratio" 1; done | sort -g >errors.txt
check "cells of 256 KiB and above" "$(wc -l <errors.txt)" == 20
check "their median error, in %" "$(awk 'NR == 10 || NR == 11 { sum += $1 } END { print sum / 2 }' errors.txt)" '<=' 5
check "their worst error, in %" "$(tail -n 1 errors.txt)" '<=' 15

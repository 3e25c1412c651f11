# shellcheck shell=bash
# The twin learns the cost of a spawn from one schedule, and predicts another.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

measure "$STUDY/elastic_fit.toml" fit.json
measure "$STUDY/elastic.toml" measured.json
TWIN=twin.xml
"$MPITWIN" calibrate "$CALIBRATION" fit.json --topology "$STUDY/topology.conf" --out "$TWIN" >/dev/null
predict "$STUDY/elastic.toml" predicted.json

# sum_of RESULT METRIC: the medians of all its series, added up.
sum_of() {
  column_of "$1" p50 "metric=$2" | awk '{ sum += $1 } END { print sum }'
}

printf '%-20s %10s %10s\n' seconds measured predicted
for metric in scale_out_time redistribution_time scale_in_time iteration_time node_seconds total_time; do
  printf '%-20s %10.4f %10.4f\n' "$metric" \
    "$(sum_of measured.json "$metric")" "$(sum_of predicted.json "$metric")"
done
check "total time of an elastic schedule that was not fitted, error in %" \
  "$(percent_off "$(sum_of predicted.json total_time)" "$(sum_of measured.json total_time)")" '<=' 10

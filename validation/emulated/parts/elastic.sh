# shellcheck shell=bash
# The twin learns the cost of a spawn from one schedule, and predicts others.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

measure "$STUDY/elastic_fit.toml" fit.json
TWIN=twin.xml
"$MPITWIN" calibrate "$CALIBRATION" fit.json --topology "$STUDY/topology.conf" --out "$TWIN" | grep spawn

# sum_of RESULT METRIC: the medians of all its series, added up.
sum_of() {
  column_of "$1" p50 "metric=$2" | awk '{ sum += $1 } END { print sum }'
}

for name in elastic elastic_interleaved; do
  measure "$STUDY/$name.toml" "$name.json"
  predict "$STUDY/$name.toml" "$name.twin.json"
  printf '%-20s %10s %10s\n' "$name" measured predicted
  for metric in scale_out_time redistribution_time scale_in_time iteration_time node_seconds total_time; do
    printf '%-20s %10.4f %10.4f\n' "$metric" \
      "$(sum_of "$name.json" "$metric")" "$(sum_of "$name.twin.json" "$metric")"
  done
  check "total time of $name.toml, error in %" \
    "$(percent_off "$(sum_of "$name.twin.json" total_time)" "$(sum_of "$name.json" total_time)")" '<=' 10
done

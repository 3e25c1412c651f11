# shellcheck shell=bash
# The library's collectives against the twin.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

cat >library.toml <<'TOML'
[[kernel]]
name = "collective"
patterns = ["broadcast", "reduce", "allreduce", "allgather", "alltoall"]
sizes = ["64KiB", "256KiB"]
repetitions = 3
TOML

# errors_on PLATFORM: of every measured cell, in per cent and in rising order.
errors_on() {
  for result in measured.*.json; do
    { "$MPITWIN" validate "$result" --platform "$1" --csv 2>/dev/null || (($? == 1)); } | csv_column p50_ratio
  done | while read -r ratio; do percent_off "$ratio" 1; done | sort -g
}
median() { awk '{ value[NR] = $1 } END { print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }' "$1"; }

for job in 4.interleaved 6.block 7.interleaved 8.interleaved; do
  measure library.toml "measured.$job.json" --ranks "${job%.*}" --set "placement=${job#*.}" --launches 1
done
errors_on "$TWIN" >twin.txt
echo "$(wc -l <twin.txt) cells, median error $(median twin.txt)%, worst $(tail -n 1 twin.txt)%"
check "the twin's median error on the library's collectives, in %" "$(median twin.txt)" '<=' 15

# shellcheck shell=bash
# The library's reduce and allreduce against the twin, with its algorithms and with SMPI's own.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

grep -v 'id="smpi/\(all\)\?reduce"' "$TWIN" >smpi.xml
cp "$TWIN" twin.xml
cat >reductions.toml <<'TOML'
[[kernel]]
name = "collective"
patterns = ["reduce", "allreduce"]
sizes = ["64KiB", "256KiB", "1MiB"]
repetitions = 3
TOML

# errors_on PLATFORM: of every measured cell, in per cent and in rising order.
errors_on() {
  for result in measured.*.json; do
    { "$MPITWIN" validate "$result" --platform "$1" --csv 2>/dev/null || (($? == 1)); } | csv_column p50_ratio
  done | while read -r ratio; do percent_off "$ratio" 1; done | sort -g
}
median() { awk '{ value[NR] = $1 } END { print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }' "$1"; }

# The algorithms were chosen on 5 and 8 ranks in rack order.
for job in 4.interleaved 6.block 7.interleaved 8.interleaved; do
  measure reductions.toml "measured.$job.json" --ranks "${job%.*}" --set "placement=${job#*.}" --launches 1
done
for platform in twin smpi; do
  errors_on $platform.xml >$platform.txt
  echo "$platform: $(wc -l <$platform.txt) cells, median error $(median $platform.txt)%, worst $(tail -n 1 $platform.txt)%"
done
check "the twin's median error on reductions, in %" "$(median twin.txt)" '<=' 15

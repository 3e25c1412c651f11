# shellcheck shell=bash
# For the scripts in parts/. Each runs in a directory of its own, with these set by `run`:
#   MPITWIN  the command             PLATFORM     the cluster that is emulated
#   TWIN     its calibrated twin     CALIBRATION  the measurement that the twin is fitted on
#   STUDY    this directory          ROOT         the checkout
set -euo pipefail
export LC_ALL=C

# measure SCENARIO RESULT [OPTION...]: on the emulated cluster.
measure() {
  "$MPITWIN" run "$1" --backend emu --platform "$PLATFORM" --out "$2" "${@:3}"
}

# predict SCENARIO RESULT [OPTION...]: on the twin.
predict() {
  "$MPITWIN" run "$1" --platform "$TWIN" --out "$2" "${@:3}"
}

# scaled_twin PATTERN FACTOR: prints the twin with the bandwidth of the links so named multiplied.
scaled_twin() {
  awk -F'"' -v OFS='"' -v pattern="^($1)" -v factor="$2" \
    '/<link / && $2 ~ pattern { $4 = factor * $4 substr($4, match($4, /[A-Za-z]+$/)) } 1' "$TWIN"
}

# csv_column COLUMN [NAME=VALUE...]: that column of standard input, for the rows that match.
csv_column() {
  awk -F, -v wanted="$1" -v filters="${*:2}" '
    { sub(/\r$/, "") }
    NR == 1 { for (i = 1; i <= NF; ++i) column[$i] = i; count = split(filters, filter, " "); next }
    {
      for (i = 1; i <= count; ++i) {
        split(filter[i], pair, "=")
        if ($column[pair[1]] != pair[2]) next
      }
      print $column[wanted]
    }'
}

# column_of RESULT COLUMN [NAME=VALUE...]: the same of `show --csv`.
column_of() {
  "$MPITWIN" show "$1" --csv | csv_column "${@:2}"
}

# percent_off VALUE REFERENCE: how far apart they are, without sign.
percent_off() {
  awk -v a="${1:?}" -v b="${2:?}" 'BEGIN { e = 100 * (a / b - 1); printf "%.1f\n", e < 0 ? -e : e }'
}

# check WHAT VALUE '<='|'>='|'==' TARGET: records whether a target is met. A miss ends nothing.
check() {
  awk -v what="$1" -v value="$2" -v relation="$3" -v target="$4" 'BEGIN {
    met = relation == "<=" ? value <= target : relation == ">=" ? value >= target : value == target
    if (value !~ /^-?[0-9.]/) met = 0
    printf "%-6s %s: %s (target %s %s)\n", met ? "met" : "MISSED", what, value, relation, target
  }' | tee -a "$CHECKS"
}

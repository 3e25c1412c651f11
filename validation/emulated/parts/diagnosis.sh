# shellcheck shell=bash
# `diagnose` on emulated clusters: a healthy one, one with a throttled host, one with a throttled
# uplink. It has three racks, since the two uplinks of two racks carry the very same pairs.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

"$MPITWIN" platform generate racks --racks 3 --hosts-per-rack 3 --bandwidth 200Mbps --out three_racks.xml
PLATFORM=three_racks.xml

# expect NAME FAULT FINDING
expect() {
  printf '%b\n[[kernel]]\nname = "pair_latency"\nsizes = [8, "256KiB"]\nmin_repetitions = 4\nmax_repetitions = 8\nrecheck = 24\n' "$2" >"$1.toml"
  measure "$1.toml" "$1.json"
  "$MPITWIN" diagnose "$1.json" | tee "$1.txt" || true
  check "diagnosis, $1: wrong or missing findings" \
    "$(comm -3 <(cut -d: -f1 "$1.txt" | sort) <(printf '%b' "$3") | wc -l)" '==' 0
}

expect healthy '' ''
expect host '[[fault]]\nhost = "node-4"\nslowdown = 1.5' 'slow host node-4\n'
expect uplink '[[fault]]\nuplink = "rack-2"\nslowdown = 1.5' 'slow uplink rack-2\n'

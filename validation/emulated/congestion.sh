# shellcheck shell=bash
# The twin's queues are fitted on the probe's two-sided incast alone; it then predicts the impact of
# other congestors on two victims. The same runs without shaping show what sharing the CPUs does.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

latency() { column_of "$1" p50 variant=ring_latency metric=loaded | awk '{ print $1 * 1e6 }'; }
bandwidth_impact() { column_of "$1" p50 variant=ring_bandwidth_sync metric=impact; }

# under CONGESTORS SIZE HOST...: each congestor gets an equal run of the hosts, and the last is its hub.
under() {
  local name=$1.$2 hosts=node-0,node-4 host run
  for host in "${@:3}"; do hosts+=,node-$host; done
  local job=(--ranks $# --set "hosts=$hosts" --set "congestors=$1" --set "congestor_size=$2")
  measure "$STUDY/congestion.toml" "$name.json" "${job[@]}" "${emulator[@]}"
  measure "$STUDY/congestion.toml" "$name.control.json" "${job[@]}" "${emulator[@]}" --emu shaping=off
  predict "$STUDY/congestion.toml" "$name.twin.json" "${job[@]}"

  for run in "$name"{,.twin,.control}; do
    printf '%-28s bandwidth impact %5.2f, median latency %6.0f us\n' \
      "$run" "$(bandwidth_impact "$run.json")" "$(latency "$run.json")"
  done
  check "$queues, bandwidth impact under $name, error in %" \
    "$(percent_off "$(bandwidth_impact "$name.twin.json")" "$(bandwidth_impact "$name.json")")" '<=' 15
  check "$queues, median latency under $name, off by a factor of" \
    "$(awk -v a="$(latency "$name.twin.json")" -v b="$(latency "$name.json")" \
      'BEGIN { printf "%.2f", (a > b ? a / b : b / a) }')" '<=' 1.5
}

# fit_queues NAME [OPTION...]: on the cluster that these emulator options make, for `under` to use.
fit_queues() {
  queues=$1 emulator=("${@:2}") TWIN=$PWD/twin.xml
  printf '[[kernel]]\nname = "congestion"\nmode = "probe"\n' >probe.toml
  measure probe.toml probe.json --ranks 8 --launches 3 "${emulator[@]}"
  "$MPITWIN" calibrate "$CALIBRATION" probe.json --topology "$STUDY/topology.conf" --out "$TWIN"
}

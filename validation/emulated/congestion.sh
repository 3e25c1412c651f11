# shellcheck shell=bash
# The twin's queues are fitted on the probe's two-sided incast alone; it then predicts the impact of
# other congestors on two victims. The same runs without shaping show what sharing the CPUs does.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

latency() { column_of "$1" p50 variant=ring_latency metric=loaded | awk '{ print $1 * 1e6 }'; }
bandwidth_impact() { column_of "$1" p50 variant=ring_bandwidth_sync metric=impact; }

# under CONGESTORS SIZE HOST...: each congestor gets an equal run of the hosts, and the last is its hub.
under() {
  local name=$1.$2. hosts=node-0,node-4 host run
  for host in "${@:3}"; do hosts+=,node-$host name+=$host; done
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

under_each_congestor() {
  # An alltoall's thirty streams of 4 KiB messages would be bound by the CPUs.
  under alltoall 64KiB 1 5 2 6 3 7
  under alltoall 256KiB 1 2 5 6
  under put_incast 4KiB 1 2 3 5
  under get_broadcast 4KiB 5 6 7 1
  under broadcast 8KiB 5 6 2
  under alltoall,put_incast 4KiB 1 5 6 2 3 7
  under broadcast,put_incast 16KiB 6 7 1 2 3 5
  under get_broadcast,put_incast 32KiB 5 6 1 2 3 7
  under alltoall 32KiB 1 2 3 5 6
  under put_incast 128KiB 1 2 3 6 7 5
  under alltoall,get_broadcast 8KiB 1 2 5 6 7 3

  # Drawn at random once the model's rules were settled.
  under alltoall,get_broadcast 16KiB 2 1 3 5
  under alltoall,broadcast 32KiB 1 2 6 3 7 5
  under get_broadcast,broadcast 32KiB 1 6 2 5
  under allreduce 128KiB 5 6 3 1 7
  under alltoall,allreduce 64KiB 3 2 1 6 7 5
  under broadcast,get_broadcast 8KiB 2 1 3 5 6 7
  under allreduce,get_broadcast 32KiB 3 2 6 7
  under broadcast 128KiB 1 2 5 6 3
  # Likewise, once the twin's allreduce algorithm was chosen.
  under allreduce,alltoall 256KiB 6 7 1 5
  under allreduce,get_broadcast 32KiB 7 5 2 3
  under allreduce,get_broadcast 16KiB 7 2 6 1
}

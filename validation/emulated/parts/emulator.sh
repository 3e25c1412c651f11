# shellcheck shell=bash
# The emulator itself: how fast it starts, how exact its links are, and that it leaves nothing.
# shellcheck source=validation/emulated/lib.sh
source "$STUDY/lib.sh"

payload_rate=$((25000000 * (9000 - 52) / (9000 + 14)))
on_cluster=("$MPITWIN" exec --backend emu --platform "$PLATFORM" --ranks 8 --)
mpicc -O2 "$STUDY/flows.c" -o flows
mpicc -O2 "$ROOT/examples/halo.c" -o halo

began=$EPOCHREALTIME
"${on_cluster[@]}" ./halo 1 1 >/dev/null
check "8 hosts start, run an MPI job and end, in s" \
  "$(awk "BEGIN { printf \"%.2f\", $EPOCHREALTIME - $began }")" '<=' 2

printf '[[kernel]]\nname = "ping_pong"\nsizes = ["1MiB"]\nrepetitions = 10\n' >ping_pong.toml
measure ping_pong.toml ping_pong.json --ranks 2 --set placement=interleaved
rate=$(column_of ping_pong.json p50 metric=one_way_time | awk '{ print 1048576 / $1 }')
check "1 MiB ping-pong against the payload rate, in %" "$(percent_off "$rate" $payload_rate)" '<=' 3

"${on_cluster[@]}" ./flows | sed -n 's/^flow //p' >flows.txt
check "flows over one uplink" "$(wc -l <flows.txt)" == 4
worst=$(while read -r rate; do percent_off "$rate" $((payload_rate / 4)); done <flows.txt | sort -g | tail -n 1)
check "the worst of them against a quarter of it, in %" "$worst" '<=' 10

# What is ours carries a mark in its environment. A namespace lives on only through a process or a
# mount, so with neither left, none is.
mkdir -p tmp
leftovers() {
  grep -lsxzF "STUDY_MARK=$PWD" /proc/[0-9]*/environ || true
  grep -E 'mpitwin/nodes| nsfs ' /proc/self/mountinfo || true
  find tmp /dev/shm -mindepth 1
}
leftovers | sort >before.txt
for run in {1..20}; do
  if ((run % 4 > 0)); then
    STUDY_MARK=$PWD TMPDIR=$PWD/tmp "${on_cluster[@]}" ./halo 1024 2 >/dev/null
    continue
  fi
  STUDY_MARK=$PWD TMPDIR=$PWD/tmp "${on_cluster[@]}" ./halo 32768 100000 >/dev/null &
  sleep "$(awk "BEGIN { print $run * $run / 400 }")" # from mid-construction to mid-traffic
  kill -9 $!
  wait $! 2>/dev/null || true
done
sleep 1
check "left after 20 runs, 5 of them killed" "$(leftovers | sort | comm -13 before.txt - | wc -l)" == 0

#include "mpitwin/plan/collectives/phases.hpp"

#include <utility>

namespace mpitwin::plan::collectives {
namespace {

template <class SeatAt>
void reseat(Step& step, const SeatAt& seat_at) {
  for (Transfer& transfer : step.sends) transfer.peer = seat_at(transfer.peer);
  for (Transfer& transfer : step.receives) transfer.peer = seat_at(transfer.peer);
}

}  // namespace

Phase backwards(Phase phase, Arrival arrival) {
  const int rounds = phase.rounds;
  return {rounds,
          [=, describe = std::move(phase.describe)](int seat, int round, Step& step) {
            describe(seat, rounds - 1 - round, step);
            std::swap(step.sends, step.receives);
            for (Transfer& transfer : step.receives)
              transfer.combines = arrival == Arrival::combined;
          },
          phase.busy_share};
}

Plan backwards(const Plan& plan, Arrival arrival) {
  Plan reversed;
  for (auto phase = plan.rbegin(); phase != plan.rend(); ++phase)
    reversed.push_back(backwards(*phase, arrival));
  return reversed;
}

Plan operator+(Plan first, const Plan& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Plan among(const Plan& plan, const std::function<int(int)>& index_of,
           const std::function<int(int)>& seat_at) {
  Plan outer;
  for (const Phase& phase : plan) {
    outer.push_back({phase.rounds, [=](int seat, int round, Step& step) {
                       const int index = index_of(seat);
                       if (index < 0) return;
                       phase.describe(index, round, step);
                       reseat(step, seat_at);
                     }});
  }
  return outer;
}

Plan among_leaders(const Plan& plan, const Seating& seating) {
  return among(
      plan,
      [seating](int seat) {
        const int node = seating.node_of(seat);
        return seating.leader_of(node) == seat ? node : -1;
      },
      [seating](int node) { return seating.leader_of(node); });
}

Phase within_nodes(const Seating& seating, const std::function<Phase(int node)>& phase_of) {
  return {phase_of(seating.fullest_node()).rounds, [=](int seat, int round, Step& step) {
            const int node = seating.node_of(seat);
            const int leader = seating.leader_of(node);
            const Phase own = phase_of(node);
            if (round >= own.rounds) return;
            own.describe(seat - leader, round, step);
            reseat(step, [leader](int index) { return leader + index; });
          }};
}

}  // namespace mpitwin::plan::collectives

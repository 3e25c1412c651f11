#include "mpitwin/comm/clock.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/comm/backend.hpp"

namespace mpitwin::comm {
namespace {

constexpr int clock_tag = Team::first_reserved_tag + 1;
constexpr int clock_round_trips = 24;

stats::ClockReading read_clock_of(int rank, MPI_Comm comm) {
  MPI_Request turn = MPI_REQUEST_NULL;
  MPI_Irecv(nullptr, 0, MPI_BYTE, rank, clock_tag, comm, &turn);
  wait_quietly(turn);

  stats::ClockReading best{.uncertainty = std::numeric_limits<double>::infinity()};
  for (int trip = 0; trip < clock_round_trips; ++trip) {
    double remote = 0;
    const double asked = MPI_Wtime();
    MPI_Send(&remote, 1, MPI_DOUBLE, rank, clock_tag, comm);
    MPI_Recv(&remote, 1, MPI_DOUBLE, rank, clock_tag, comm, MPI_STATUS_IGNORE);
    const double half_trip = (MPI_Wtime() - asked) / 2;
    if (half_trip < best.uncertainty) best = {asked + half_trip, remote, half_trip};
  }
  return best;
}

void tell_time_to(int rank, MPI_Comm comm, const Clock& clock) {
  MPI_Send(nullptr, 0, MPI_BYTE, rank, clock_tag, comm);
  for (int trip = 0; trip < clock_round_trips; ++trip) {
    double time = 0;
    MPI_Recv(&time, 1, MPI_DOUBLE, rank, clock_tag, comm, MPI_STATUS_IGNORE);
    time = clock.now();
    MPI_Send(&time, 1, MPI_DOUBLE, rank, clock_tag, comm);
  }
}

}  // namespace

void Clock::synchronise(const Team& team) {
  if (capabilities().simulated) return;
  if (std::exchange(leader_, team.rank_of(0)) != team.rank_of(0)) fit_ = {};
  if (!team.leads()) fit_.add(read_clock_of(team.parent(), team.comm()));
  std::vector<int> largest_subtree_first = team.children();
  std::ranges::reverse(largest_subtree_first);
  for (const int child : largest_subtree_first) tell_time_to(child, team.comm(), *this);
}

double Clock::now() const { return fit_.remote_time(MPI_Wtime()); }

void Clock::pause_until(double time) const { idle_until(fit_.local_time(time)); }

double Clock::own_cost() const {
  if (capabilities().simulated) return 0;
  std::vector<double> costs(31);
  for (double& cost : costs) {
    const double start = now() + 1e-6;
    pause_until(start);
    cost = now() - start;
  }
  return stats::median(costs);
}

}  // namespace mpitwin::comm

#include <algorithm>
#include <memory>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/kernels/harness/rank_side.hpp"
#include "mpitwin/kernels/multicast/study_findings.hpp"
#include "mpitwin/patterns/multicast_engine.hpp"

namespace mpitwin::kernels::multicast {
namespace {

/// What a member needs to run any case. Plans are shared and the launch's communicator is used as
/// it is, since a copy of either for each simulated rank would take quadratic memory.
class MulticastMember {
 public:
  MulticastMember(const harness::Context& context, const Study& study)
      : context_(context),
        study_(study),
        is_subset_(study.group.size() < context.ranks()),
        team_(is_subset_ ? comm::Team(context.comm(), study.group.ranks()) : context.world),
        engine_(context.comm(), comm::Team::first_reserved_tag - 1),
        buffer_(context.payload(std::ranges::max(study.sizes))) {
    if (is_subset_) library_comm_ = communicator_of_members();
  }

  /// Every sample, on the member that leads.
  std::vector<double> measure(const Case& which) {
    const int rank = context_.rank();
    const bool receives = which.kind != Case::Kind::bound || rank == study_.farthest;
    const std::uint64_t stamp = ++stamps_;
    std::vector<double> times = harness::completion_times(
        context_, team_,
        {.fill =
             [&] { buffer_.fill(rank == study_.group.root() ? stamp : ~stamp, 0, which.bytes); },
         .run = operation(which, buffer_.data()),
         .check = [&] { return !receives || buffer_.holds(stamp, 0, which.bytes); }},
        which.repetitions);
    if (!team_.leads()) times.clear();
    return times;
  }

 private:
  std::function<void()> operation(const Case& which, std::byte* data) {
    const int count = static_cast<int>(which.bytes);
    if (which.plan) {
      const auto schedule =
          std::make_shared<const plan::MulticastSchedule>(which.plan->schedule_of(context_.rank()));
      return [this, schedule, data] { engine_.run(schedule, data); };
    }
    MPI_Comm comm = context_.comm();
    const int root = study_.group.root();
    if (which.kind == Case::Kind::library) {
      if (is_subset_)
        return [=, this] { MPI_Bcast(data, count, MPI_BYTE, 0, library_comm_.get()); };
      return [=] { MPI_Bcast(data, count, MPI_BYTE, root, comm); };
    }
    return [=, rank = context_.rank(), farthest = study_.farthest] {
      if (rank == root) MPI_Send(data, count, MPI_BYTE, farthest, 0, comm);
      if (rank == farthest) MPI_Recv(data, count, MPI_BYTE, root, 0, comm, MPI_STATUS_IGNORE);
    };
  }

  /// MPI_Bcast needs one, and is not charged for it.
  comm::OwnedComm communicator_of_members() const {
    if (std::ranges::count(study_.cases, Case::Kind::library, &Case::kind) == 0) {
      return {};
    }
    MPI_Group everyone = MPI_GROUP_NULL;
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Comm created = MPI_COMM_NULL;
    MPI_Comm_group(context_.comm(), &everyone);
    MPI_Group_incl(everyone, study_.group.size(), study_.group.ranks().data(), &members);
    MPI_Comm_create_group(context_.comm(), members, 0, &created);
    MPI_Group_free(&members);
    MPI_Group_free(&everyone);
    return comm::OwnedComm(created);
  }

  const harness::Context& context_;
  const Study& study_;
  bool is_subset_;
  comm::Team team_;
  patterns::MulticastEngine engine_;
  /// One for all cases: where pages happen to lie changes a copy's time by more than they differ.
  harness::Payload buffer_;
  comm::OwnedComm library_comm_;
  std::uint64_t stamps_ = 0;
};

void run_study(const harness::Context& context, const Study& study) {
  std::optional<MulticastMember> member;
  if (study.group.place_of(context.rank())) member.emplace(context, study);
  const bool is_subset = study.group.size() < context.ranks();

  std::vector<std::vector<double>> all_times;
  for (const Case& which : study.cases) {
    context.phase(which.name());
    std::vector<double> times = member ? member->measure(which) : std::vector<double>{};
    if (is_subset) times = context.world.broadcast(context.world.gather(times));
    if (context.rank() != 0) continue;
    const bool is_library = which.kind == Case::Kind::library;
    context.recorder.add(
        series_of(study, which, times, is_library ? comm::latest_algorithm("broadcast") : ""));
    all_times.push_back(std::move(times));
  }
  if (context.rank() != 0) return;
  results::Result found = findings_of(study, all_times);
  for (results::Series& series : found.series) context.recorder.add(std::move(series));
  for (results::Table& table : found.tables) context.recorder.add(std::move(table));
  for (results::Note& note : found.notes) context.recorder.add(std::move(note));
}

}  // namespace

harness::RankSide rank_side() { return harness::RankSide(run_study); }

}  // namespace mpitwin::kernels::multicast

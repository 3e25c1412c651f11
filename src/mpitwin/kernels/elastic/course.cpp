#include "mpitwin/kernels/elastic/course.hpp"

#include <cstring>
#include <numeric>
#include <utility>

#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/backend.hpp"

namespace mpitwin::kernels::elastic {
namespace {

/// The greeting: the workload, and the schedule from the size that the newcomers make up.
std::string remaining_course(const Course& course, std::size_t stage) {
  const auto sizes = std::as_bytes(std::span(course.schedule).subspan(stage));
  std::string bytes(sizeof course.workload + sizes.size(), '\0');
  std::memcpy(bytes.data(), &course.workload, sizeof course.workload);
  std::memcpy(&bytes[sizeof course.workload], sizes.data(), sizes.size());
  return bytes;
}

Course course_from(const std::string& greeting) {
  Course course;
  std::memcpy(&course.workload, greeting.data(), sizeof course.workload);
  const std::string sizes = greeting.substr(sizeof course.workload);
  course.schedule.resize(sizes.size() / sizeof(int));
  std::memcpy(course.schedule.data(), sizes.data(), sizes.size());
  return course;
}

/// A process's time as a member, from its arrival until it leaves or the course ends.
class Membership {
 public:
  Membership(patterns::ElasticJob& job, const Course& course, int previous_size)
      : job_(job),
        course_(course),
        rank_(comm::rank_in(job.comm())),
        stencil_(course.workload.grid, previous_size > 0 ? previous_size : size(), rank_) {
    lap();
    if (previous_size > 0) redistribute(size());
  }

  Passage run(const OnIteration& on_iteration) {
    for (std::size_t stage = 0; stage < course_.schedule.size(); ++stage) {
      if (stage > 0) passage_.resizes.push_back(resize_for(stage));
      if (job_.comm() == MPI_COMM_NULL) return {};
      passage_.stages.push_back(iterate([&] { on_iteration(stage); }));
    }
    passage_.checksum = total_of(stencil_.checksum());
    job_.finish();
    return std::move(passage_);
  }

 private:
  int size() const { return comm::size_of(job_.comm()); }

  /// Waits for all members, and returns the time since it last did.
  double lap() {
    MPI_Barrier(job_.comm());
    const double now = MPI_Wtime();
    return now - std::exchange(lap_start_, now);
  }

  std::uint64_t total_of(std::uint64_t mine) const {
    std::uint64_t total = 0;
    MPI_Reduce(&mine, &total, 1, MPI_UINT64_T, MPI_SUM, 0, job_.comm());
    return total;
  }

  Stage iterate(const std::function<void()>& on_iteration) {
    const Workload& workload = course_.workload;
    const auto cells = static_cast<double>(stencil_.cells());
    double computing = 0;
    for (int iteration = 0; iteration < workload.iterations; ++iteration) {
      on_iteration();
      stencil_.exchange_halos(job_.comm());
      const double began = MPI_Wtime();
      stencil_.relax();
      computing += MPI_Wtime() - began;
      comm::pause(cells * (workload.modelled.cell_time_among(size()) + workload.extra_per_cell));
    }
    return {.ranks = size(),
            .hosts = rank_ == 0 ? count_of(plan::held_hosts(job_.roster())) : 0,
            .time = lap(),
            .cell_time = computing / (cells * workload.iterations)};
  }

  Resize redistribute(int owners) {
    const Bytes sent = stencil_.move_to(owners, job_.comm());
    const double time = lap();
    return {.moved_bytes = total_of(sent), .redistribution_time = time};
  }

  Resize resize_for(std::size_t stage) {
    const int next = course_.schedule[stage];
    if (next == size()) return {};
    return next > size() ? grow(stage) : shrink(next);
  }

  Resize grow(std::size_t stage) {
    const int from = size();
    const int to = course_.schedule[stage];
    patterns::Growth growth{.count = to - from};
    if (rank_ == 0) growth.greeting = remaining_course(course_, stage);
    if (rank_ == 0 && !course_.hosts.empty()) {
      growth.hosts.assign(course_.hosts.begin() + from, course_.hosts.begin() + to);
    }
    const double spawn_time = job_.scale_out(growth).spawn_time;
    const double time = lap();
    Resize resize = redistribute(to);
    resize.time = time;
    resize.spawn_time = spawn_time;
    for (int rank = from; rank < to && rank_ == 0; ++rank) {
      resize.new_hosts.push_back(job_.roster().members[at(rank)].host);
    }
    return resize;
  }

  Resize shrink(int to) {
    Resize resize = redistribute(to);
    std::vector<int> leaving(at(size() - to));
    std::iota(leaving.begin(), leaving.end(), to);
    patterns::Shrunk shrunk = job_.scale_in(leaving);
    if (shrunk.stays) resize.time = lap();
    if (rank_ == 0) resize.freed_hosts = std::move(shrunk.freed_hosts);
    return resize;
  }

  patterns::ElasticJob& job_;
  const Course& course_;
  int rank_;
  Stencil stencil_;
  double lap_start_ = 0;
  Passage passage_;
};

}  // namespace

Passage run_course(patterns::ElasticJob& job, const Course& course,
                   const OnIteration& on_iteration) {
  Passage passage;
  while (const auto arrival = job.join()) {
    if (arrival->previous_size == 0) {
      passage = Membership(job, course, 0).run(on_iteration);
    } else {
      Membership(job, course_from(arrival->greeting), arrival->previous_size).run([](std::size_t) {
      });
    }
  }
  return passage;
}

}  // namespace mpitwin::kernels::elastic

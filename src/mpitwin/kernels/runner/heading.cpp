#include "mpitwin/kernels/runner/heading.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::runner {
namespace {

/// The least time that this rank can measure: a tick of its clock, or the cost of reading it.
double clock_step() {
  double step = 1;
  for (int attempt = 0; attempt < 20; ++attempt) {
    const double began = MPI_Wtime();
    double now = began;
    while (now == began) now = MPI_Wtime();
    step = std::min(step, now - began);
  }
  return step;
}

void check_clocks(const comm::Team& world, results::Result& heading) {
  constexpr double coarse = 0.5e-6;
  const double step = world.max({clock_step()}).front();
  heading.provenance.settings["check.clock_step"] = format_seconds(step);
  if (step < coarse) return;
  heading.add_note({results::Note::Kind::warning, "",
                    "a host's MPI_Wtime advances in steps of half a microsecond or more, so short "
                    "times are coarse; see whether its clock source is tsc"});
}

void check_pace(const harness::Context& context, results::Result& heading) {
  const int last = context.ranks() - 1;
  kernels::Pace pace{0, 1e10};  // of a rank alone, which only copies
  if (last > 0 && (context.rank() == 0 || context.rank() == last)) {
    const comm::Team pair(context.comm(), {0, last});
    const auto time = [&](Bytes bytes) {
      return stats::median(
          harness::one_way_times(context, pair, bytes, {stats::StoppingRule::exactly(5)}));
    };
    pace = {time(8), static_cast<double>(MiB) / time(MiB)};
  }
  pace.record(heading.provenance.settings);
}

void record_seats(const Study& study, results::Result& heading) {
  const kernels::Job& job = study.job;
  std::vector<results::BindingRow> rows;
  for (const kernels::Seat& seat : job.seats) {
    rows.push_back(
        {job.host_of(count_of(rows)), seat.cpus, seat.cores, seat.numa_domains, seat.sockets});
  }
  heading.tables.push_back(results::table_of(std::move(rows)));
  auto& settings = heading.provenance.settings;
  settings["host.cpus"] = std::to_string(sysconf(_SC_NPROCESSORS_ONLN));
  settings["host.cores"] = std::to_string(study.cores);
  settings["check.bound_ranks"] =
      std::to_string(std::ranges::count(job.seats, 1, &kernels::Seat::core_count));
}

}  // namespace

results::Result heading_of(const Study& study, const harness::Context& context,
                           const std::vector<std::string>& command) {
  results::Result heading;
  if (context.world.leads()) {
    heading = {.provenance = {.backend = study.job.is_simulated ? "sim" : "mpi",
                              .mpitwin_version = std::string(version()),
                              .mpi_library = study.job.library,
                              .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                              .command = command,
                              .settings = comm::library_settings()},
               .scenario = scenario::to_toml(study.scenario),
               .notes = study.notes};
    for (int rank = 0; rank < study.job.ranks(); ++rank)
      heading.provenance.hosts.push_back(study.job.host_of(rank));
  }
  if (study.job.is_simulated) return heading;
  if (context.world.leads()) record_seats(study, heading);
  check_clocks(context.world, heading);
  if (std::ranges::count(command, kernels::Pace::request) > 0) check_pace(context, heading);
  return heading;
}

}  // namespace mpitwin::runner

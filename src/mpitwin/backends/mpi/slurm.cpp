#include "mpitwin/backends/mpi/slurm.hpp"

#include <fmt/core.h>

#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"

namespace mpitwin::launch::slurm {
namespace {

constexpr double scontrol_patience = 60;

}  // namespace

bool in_allocation() {
  return !environment_value("SLURM_JOB_ID").empty() &&
         !environment_value("SLURM_JOB_NODELIST").empty();
}

std::vector<Candidate> allocated_hosts() {
  const process::Captured names =
      process::capture({{"scontrol", "show", "hostnames", environment_value("SLURM_JOB_NODELIST")}},
                       scontrol_patience);
  if (!names.exit.succeeded()) {
    throw RunError(
        fmt::format("scontrol show hostnames {}: {}", names.exit.describe(), trim(names.errors)));
  }
  const std::vector<int> cpus = expand_counts(environment_value("SLURM_JOB_CPUS_PER_NODE"));
  std::vector<Candidate> hosts;
  for (const std::string_view name : words_of(names.output)) {
    hosts.push_back(
        {.name = std::string(name), .slots = hosts.size() < cpus.size() ? cpus[hosts.size()] : 1});
  }
  return hosts;
}

std::string topology_text() {
  const process::Captured shown =
      process::capture({{"scontrol", "show", "topology"}}, scontrol_patience);
  return shown.exit.succeeded() && shown.output.find("Name=") != std::string::npos ? shown.output
                                                                                   : "";
}

std::vector<int> expand_counts(std::string_view counts) {
  std::vector<int> expanded;
  if (counts.empty()) return expanded;
  for (const std::string_view item : split(counts, ',')) {
    const std::size_t repeat = item.find("(x");
    const auto count = parse_count(item.substr(0, repeat), limits::ranks);
    const auto times =
        repeat == item.npos
            ? 1
            : parse_count(item.substr(repeat + 2, item.size() - repeat - 3), limits::hosts);
    if (!count || !times) {
      throw InputError(fmt::format("'{}' is not a list of Slurm's CPU counts", counts));
    }
    expanded.insert(expanded.end(), static_cast<std::size_t>(*times), *count);
  }
  return expanded;
}

}  // namespace mpitwin::launch::slurm

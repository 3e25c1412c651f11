#include "mpitwin/backends/mpi/slurm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"

namespace mpitwin::launch::slurm {
namespace {

constexpr double scontrol_patience = 60;

/// For each node whose CPUs are hardware threads, how many of them make a core.
std::map<std::string, int, std::less<>> cpus_in_a_core(const std::string& nodes) {
  std::map<std::string, int, std::less<>> threads;
  if (!process::find_on_path("sinfo")) return threads;
  const process::Captured shown = process::capture(
      {{"sinfo", "--all", "--noheader", "--Node", "--nodes=" + nodes, "--format=%N %c %X %Y"}},
      scontrol_patience);
  for (const std::string_view line : lines_of(shown.output)) {
    const std::vector<std::string_view> words = words_of(line);
    if (words.size() != 4) continue;
    const auto count = [&](std::size_t i) { return parse_count(words[i], limits::ranks); };
    const auto [cpus, sockets, cores] = std::tuple(count(1), count(2), count(3));
    if (cpus && sockets && cores)
      threads[std::string(words[0])] = std::max(*cpus / *sockets / *cores, 1);
  }
  return threads;
}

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
  const auto threads = cpus_in_a_core(environment_value("SLURM_JOB_NODELIST"));
  std::vector<Candidate> hosts;
  for (const std::string_view name : words_of(names.output)) {
    int slots = hosts.size() < cpus.size() ? cpus[hosts.size()] : 1;
    if (const auto known = threads.find(name); known != threads.end())
      slots = (slots + known->second - 1) / known->second;
    hosts.push_back({.name = std::string(name), .slots = slots});
  }
  return hosts;
}

std::string topology_text() {
  const process::Captured shown =
      process::capture({{"scontrol", "show", "topology"}}, scontrol_patience);
  return shown.exit.succeeded() && shown.output.find("Name=") != std::string::npos ? shown.output
                                                                                   : "";
}

std::optional<std::string> setting(const std::string& name) {
  if (!process::find_on_path("scontrol")) return std::nullopt;
  const process::Captured shown =
      process::capture({{"scontrol", "show", "config"}}, scontrol_patience);
  for (const std::string_view line : lines_of(shown.output)) {
    const auto assignment = parse_assignment(line);
    if (assignment && assignment->first == name) return assignment->second;
  }
  return std::nullopt;
}

std::optional<double> seconds_left() {
  const auto end = parse_integer(environment_value("SLURM_JOB_END_TIME"));
  const std::time_t now = std::time(nullptr);
  if (!in_allocation() || !end || *end <= now) return std::nullopt;
  return static_cast<double>(*end - now);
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

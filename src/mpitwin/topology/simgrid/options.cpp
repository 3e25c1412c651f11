#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/simgrid/values.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::topology {
namespace {

/// By section; all of `tracing` passes unchecked.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> known_options{{
    {"", "path plugin tracing"},
    {"bmf/", "max-iterations precision"},
    {"contexts/", "factory guard-size nthreads stack-size synchro"},
    {"cpu/", "maxmin-selective-update model optim solver"},
    {"debug/", "breakpoint clean-atexit verbose-exit"},
    {"disk/", "model solver"},
    {"exception/", "cutpath"},
    {"host/", "model solver"},
    {"maxmin/", "concurrency-limit precision"},
    {"network/",
     "TCP-gamma bandwidth-factor crosstraffic latency-factor loopback-bw loopback-lat "
     "maxmin-selective-update model optim solver weight-S"},
    {"ns3/", "TcpModel seed"},
    {"plugin/dvfs/", "governor max-pstate min-pstate sampling-rate"},
    {"smpi/",
     "IB-penalty-factors async-small-thresh auto-shared-malloc-thresh bw-factor coll-selector "
     "comp-adjustment-file cpu-threshold display-allocs display-timing errors-are-fatal "
     "finalization-barrier grow-injected-times host-speed init iprobe iprobe-cpu-usage keep-temps "
     "lat-factor list-leaks ois or os pedantic privatization privatize-libs "
     "send-is-detached-thresh shared-malloc shared-malloc-blocksize shared-malloc-hugepage "
     "simulate-computation test tmpdir trace-call-location trace-call-use-absolute-path wtime"},
    {"smpi/",
     "allgather allgatherv allreduce alltoall alltoallv barrier bcast gather reduce "
     "reduce_scatter scatter"},
    {"surf/", "precision"},
}};

std::vector<std::string> option_names() {
  std::vector<std::string> names;
  for (const auto& [section, options] : known_options) {
    for (const std::string_view option : words_of(options))
      names.push_back(fmt::format("{}{}", section, option));
  }
  return names;
}

/// Names from before and after SimGrid 3.32. Before 3.13, underscores stood for the dashes.
std::string todays_name(std::string name) {
  const std::map<std::string, std::string> renamed{
      {"smpi/async-small-thres", "smpi/async-small-thresh"},
      {"smpi/send-is-detached-thres", "smpi/send-is-detached-thresh"},
      {"smpi/running-power", "smpi/host-speed"},
      {"smpi/privatize-global-variables", "smpi/privatization"},
      {"smpi/use-shared-malloc", "smpi/shared-malloc"},
      {"smpi/reduce-scatter", "smpi/reduce_scatter"},
      {"precision/timing", "surf/precision"},
      {"precision/work-amount", "maxmin/precision"},
      {"clean-atexit", "debug/clean-atexit"},
      {"verbose-exit", "debug/verbose-exit"}};
  std::ranges::replace(name, '_', '-');
  const auto entry = renamed.find(name);
  return entry == renamed.end() ? name : entry->second;
}

/// Later versions of SimGrid take a table of sizes where 3.32 takes one factor.
std::string name_for_value(const std::string& name, const std::string& value) {
  if (value.find(':') == std::string::npos) return name;
  if (name == "network/latency-factor") return "smpi/lat-factor";
  return name == "network/bandwidth-factor" ? "smpi/bw-factor" : name;
}

/// SimGrid refuses any other value of these without saying whose it is.
bool takes_a_number(std::string_view name) {
  static const std::vector<std::string_view> numeric = words_of(
      "bmf/max-iterations bmf/precision contexts/guard-size contexts/nthreads contexts/stack-size "
      "debug/breakpoint maxmin/concurrency-limit maxmin/precision network/TCP-gamma "
      "network/bandwidth-factor network/latency-factor network/loopback-bw network/loopback-lat "
      "network/weight-S smpi/async-small-thresh smpi/auto-shared-malloc-thresh smpi/cpu-threshold "
      "smpi/init smpi/iprobe smpi/iprobe-cpu-usage smpi/list-leaks smpi/send-is-detached-thresh "
      "smpi/shared-malloc-blocksize smpi/test smpi/wtime surf/precision");
  return std::ranges::count(numeric, name) > 0;
}

/// SimGrid reads a table's sizes as integers, and so takes 4e+05 for 4. Nothing if it has no such
/// size.
std::optional<std::string> with_whole_sizes(const std::string& table) {
  std::vector<std::string> rows;
  bool has_changed = false;
  for (const std::string_view row : split(table, ';')) {
    const std::string_view size = row.substr(0, row.find(':'));
    const auto number = parse_number(size);
    const bool is_misread = number && size != row && size.find_first_of("eE") != std::string::npos;
    has_changed |= is_misread;
    rows.push_back(is_misread ? fmt::format("{:.0f}{}", *number, row.substr(size.size()))
                              : std::string(row));
  }
  return has_changed ? std::optional(join(rows, ";")) : std::nullopt;
}

}  // namespace

Props stand_in_options() {
  // SMPI cuts Open MPI's reduce into so many segments that it takes too long to simulate.
  return {{"smpi/coll-selector", "ompi"}, {"smpi/reduce", "binomial"}};
}

bool add_option(Props& config, const std::string& name, const std::string& value, std::size_t line,
                Findings& findings) {
  static const std::vector<std::string> known = option_names();
  const std::string today =
      name.starts_with("tracing/") ? name : name_for_value(todays_name(name), value);
  if (!name.starts_with("tracing/") && std::ranges::find(known, today) == known.end()) {
    findings.repaired(line, fmt::format("SimGrid 3.32 has no option '{}' (the nearest is '{}') and "
                                        "would abort; it is left out",
                                        name, nearest(name, known)));
    return false;
  }
  if (today != name)
    findings.repaired(line,
                      fmt::format("SimGrid 3.32 calls '{}' '{}'; it is renamed", name, today));

  if (takes_a_number(today) && !parse_number(trim(value)))
    findings.fatal(line,
                   fmt::format("the option '{}' takes a plain number, not '{:.60}'", name, value));

  const bool is_table = today.ends_with("-factor") || today.starts_with("smpi/o");
  const auto whole = is_table ? with_whole_sizes(value) : std::nullopt;
  if (whole) {
    findings.repaired(line,
                      fmt::format("SimGrid stops reading a size in '{}' at its exponent; it is "
                                  "written out in full",
                                  today));
  }
  config.emplace(today, whole.value_or(value));
  return today == name && !whole;
}

}  // namespace mpitwin::topology

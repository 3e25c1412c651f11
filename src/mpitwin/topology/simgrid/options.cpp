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

std::string common_option_name(const std::string& name, std::string_view value) {
  static const std::map<std::string, std::string> renamed{
      {"smpi/async-small-thres", "smpi/async-small-thresh"},
      {"smpi/send-is-detached-thres", "smpi/send-is-detached-thresh"},
      {"smpi/running-power", "smpi/host-speed"},
      {"smpi/privatize-global-variables", "smpi/privatization"},
      {"smpi/use-shared-malloc", "smpi/shared-malloc"},
      {"smpi/reduce-scatter", "smpi/reduce_scatter"},
      {"smpi/barrier-finalization", "smpi/finalization-barrier"},
      {"ns3/NetworkModel", "ns3/TcpModel"},
      {"precision/timing", "surf/precision"},
      {"precision/work-amount", "maxmin/precision"},
      {"clean-atexit", "debug/clean-atexit"},
      {"verbose-exit", "debug/verbose-exit"}};
  if (name.starts_with("tracing/")) return name;
  std::string dashed = name;
  std::ranges::replace(dashed, '_', '-');  // as before 3.13
  // From 3.34 on, each pair is one option that takes a number or a table.
  for (const auto& [number, table] : {std::pair{"network/latency-factor", "smpi/lat-factor"},
                                      std::pair{"network/bandwidth-factor", "smpi/bw-factor"}}) {
    if (dashed == number || dashed == table)
      return value.find(':') == std::string_view::npos ? number : table;
  }
  const auto entry = renamed.find(dashed);
  return entry == renamed.end() ? dashed : entry->second;
}

Props stand_in_options() {
  // SMPI cuts Open MPI's reduce into so many segments that it takes too long to simulate.
  return {{"smpi/coll-selector", "ompi"}, {"smpi/reduce", "binomial"}};
}

bool add_option(Props& config, const std::string& name, const std::string& value, std::size_t line,
                Findings& findings) {
  static const std::vector<std::string> known = option_names();
  const std::string today = common_option_name(name, value);
  if (!name.starts_with("tracing/") && std::ranges::find(known, today) == known.end()) {
    findings.repaired(line, fmt::format("SimGrid 3.32 has no option '{}' (the nearest is '{}') and "
                                        "would abort; it is left out",
                                        name, nearest(name, known)));
    return false;
  }
  if (today == "host/model" && value == "compound") {
    findings.repaired(line,
                      "SimGrid aborts on the host model 'compound' from 3.34 on, and never needs "
                      "it; it is left out");
    return false;
  }
  if (today != name)
    findings.repaired(
        line, fmt::format("'{}' is renamed to '{}', which every SimGrid from 3.32 on takes", name,
                          today));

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

#include "mpitwin/topology/simgrid_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats.hpp"

namespace mpitwin::topology {
namespace {

/// A unit is `multiplier / divisor` base units; two numbers, so that both are exact.
struct Scale {
  std::string name;
  double multiplier = 1;
  double divisor = 1;
};

/// Ascending within each family, and the decimal families first.
std::vector<Scale> make_scales(Quantity quantity) {
  if (quantity == Quantity::latency) {
    return {{"ps", 1, 1e12}, {"ns", 1, 1e9}, {"us", 1, 1e6}, {"ms", 1, 1e3}, {"s"},
            {"m", 60},       {"h", 3600},    {"d", 86400},   {"w", 604800}};
  }
  std::vector<Scale> scales;
  const auto add_family = [&](std::string_view prefixes, double step, const Scale& unit) {
    scales.push_back(unit);
    for (const std::string_view prefix : words_of(prefixes))
      scales.push_back(
          {std::string(prefix) + unit.name, scales.back().multiplier * step, unit.divisor});
  };
  if (quantity == Quantity::speed) {
    add_family("k M G T P E", 1000, {"f"});
    add_family("kilo mega giga tera peta exa", 1000, {"flops"});
    return scales;
  }
  add_family("k M G T P E", 1000, {"bps", 1, 8});
  add_family("k M G T P E", 1000, {"Bps"});
  add_family("Ki Mi Gi Ti Pi Ei", 1024, {"bps", 1, 8});
  add_family("Ki Mi Gi Ti Pi Ei", 1024, {"Bps"});
  return scales;
}

const std::vector<Scale>& scales_of(Quantity quantity) {
  static const std::array all{make_scales(Quantity::bandwidth), make_scales(Quantity::latency),
                              make_scales(Quantity::speed)};
  return all.at(static_cast<std::size_t>(quantity));
}

/// In the largest of the first `choices` units that `value` reaches, if that loses nothing.
std::string measure_text(double value, Quantity quantity, std::size_t choices,
                         std::string_view base_unit) {
  for (std::size_t choice = choices; choice-- > 0;) {
    const Scale& scale = scales_of(quantity)[choice];
    const double scaled = value * scale.divisor / scale.multiplier;
    if (scaled < 1) continue;
    std::string text = fmt::format("{:.12g}{}", scaled, scale.name);
    if (parse_measure(text, quantity).value_or(Measure{}).value == value) return text;
    break;
  }
  return fmt::format("{}{}", value, base_unit);
}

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

std::optional<Measure> parse_measure(std::string_view text, Quantity quantity) {
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const auto number = parse_number(text.substr(0, digits));
  if (!number) return std::nullopt;
  if (digits == text.size()) return Measure{*number, false};
  for (const Scale& scale : scales_of(quantity)) {
    const double value = *number * scale.multiplier / scale.divisor;
    if (scale.name == text.substr(digits) && std::isfinite(value)) return Measure{value, true};
  }
  return std::nullopt;
}

std::string bandwidth_text(double bytes_per_second) {
  return measure_text(bytes_per_second, Quantity::bandwidth, 5, "Bps");
}
std::string latency_text(double seconds) {
  return measure_text(seconds, Quantity::latency, 5, "s");
}
std::string speed_text(double flops) { return measure_text(flops, Quantity::speed, 5, "f"); }

bool add_option(Props& config, const std::string& name, const std::string& value, std::size_t line,
                Findings& findings) {
  static const std::vector<std::string> known = option_names();
  const std::string today = name.starts_with("tracing/") ? name : todays_name(name);
  if (!name.starts_with("tracing/") && std::ranges::find(known, today) == known.end()) {
    findings.repaired(line, fmt::format("SimGrid 3.32 has no option '{}' (the nearest is '{}') and "
                                        "would abort; it is left out",
                                        name, nearest(name, known)));
    return false;
  }
  if (today != name)
    findings.repaired(line,
                      fmt::format("SimGrid 3.32 calls '{}' '{}'; it is renamed", name, today));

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

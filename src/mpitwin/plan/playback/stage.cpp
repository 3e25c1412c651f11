#include "mpitwin/plan/playback/stage.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/twin/stock_tables.hpp"

namespace mpitwin::plan::playback {
namespace {

double limit_in(const topology::Topology& platform, const std::string& option, double otherwise) {
  const auto found = platform.config.find(option);
  return found == platform.config.end() ? otherwise
                                        : parse_number(trim(found->second)).value_or(otherwise);
}

/// A twin has them for stock smpirun, and its own costs take their place.
bool is_cost_table(std::string_view option) {
  constexpr std::array<std::string_view, 5> tables{"smpi/lat-factor", "smpi/bw-factor", "smpi/os",
                                                   "smpi/ois", "smpi/or"};
  return std::ranges::count(tables, option) > 0;
}

/// Whether the option is followed here, or leaves the times of messages as they are.
bool is_followed(const std::string& option, const std::string& value) {
  static const std::vector<std::string_view> at_any_value = words_of(
      "smpi/async-small-thresh smpi/send-is-detached-thresh network/loopback-bw "
      "network/loopback-lat smpi/host-speed smpi/simulate-computation smpi/cpu-threshold "
      "smpi/privatization smpi/test smpi/iprobe smpi/grow-injected-times smpi/display-timing "
      "smpi/tmpdir contexts/stack-size contexts/factory path");
  static const std::vector<std::string_view> as_by_default = words_of(
      "network/model:CM02 network/model:SMPI network/crosstraffic:0 network/crosstraffic:no "
      "network/TCP-gamma:0 network/weight-S:0 network/latency-factor:1 network/bandwidth-factor:1 "
      "smpi/lat-factor:0:1 smpi/bw-factor:0:1 smpi/wtime:0 surf/precision:1e-9");
  return std::ranges::count(at_any_value, option) > 0 ||
         std::ranges::count(as_by_default, option + ':' + value) > 0;
}

}  // namespace

std::string obstacle_in(const topology::Topology& platform) {
  const auto table = [&platform](const std::string& name) -> std::string {
    const auto found = platform.config.find(name);
    return found != platform.config.end() ? found->second
           : name.ends_with("factor")     ? "0:1"
                                          : "0:0:0";
  };
  const twin::Twin twin = twin::read_terms(platform);
  const bool is_twin = !twin.levels.empty() && twin::tables_describe(twin.levels.front(), table);
  for (const auto& [option, value] : platform.config) {
    if (!is_followed(option, value) && !(is_twin && is_cost_table(option)))
      return "the option " + option;
  }
  for (const topology::Host& host : platform.hosts()) {
    for (const auto& [name, value] : host.props) {
      if (is_cost_table(name)) return "the prop " + name + " of a host";
    }
  }
  return {};
}

bool mentions_profiles(std::string_view text) {
  constexpr std::array marks{"state_file", "bandwidth_file", "latency_file", "<trace"};
  return std::ranges::any_of(marks,
                             [text](const char* mark) { return text.find(mark) != text.npos; });
}

Stage::Stage(twin::Twin terms, const topology::Topology& job_platform,
             std::vector<topology::HostId> rank_hosts)
    : platform(&job_platform),
      twin(std::move(terms)),
      hosts(std::move(rank_hosts)),
      ranks_on(job_platform.hosts().size()),
      eager_limit(limit_in(job_platform, "smpi/async-small-thresh", 0)),
      buffered_limit(limit_in(job_platform, "smpi/send-is-detached-thresh", 64 * KiB)),
      calm(twin::without_noise(twin), job_platform, 0) {
  for (const topology::HostId host : hosts) ++ranks_on[at(host)];
  for (const topology::Link& link : job_platform.links())
    lane_bandwidths.insert(lane_bandwidths.end(), 2, link.bandwidth);
}

}  // namespace mpitwin::plan::playback

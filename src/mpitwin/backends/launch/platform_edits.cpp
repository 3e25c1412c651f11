#include "mpitwin/backends/launch/platform_edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/mesh/wiring.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::launch {
namespace {

using topology::LinkId;
using topology::Topology;

std::string range_text(const std::set<double>& values, std::string (*format)(double)) {
  const std::string least = format(*values.begin());
  const std::string most = format(*values.rbegin());
  return least == most ? least : fmt::format("{} to {}", least, most);
}

std::string oversubscription_text(double ratio) {
  return ratio < 0.995 ? fmt::format("1:{:.3g}", 1 / ratio) : fmt::format("{:.3g}:1", ratio);
}

std::string describe_links(const Topology& platform, const std::string& key) {
  const bool is_bandwidth = lower_case(key).ends_with("bandwidth");
  const std::set<LinkId> links = links_of_key(platform, key);
  std::set<double> values;
  for (const LinkId id : links)
    values.insert(is_bandwidth ? platform.link(id).bandwidth : platform.link(id).latency);
  std::vector<std::string> parts{range_text(values, is_bandwidth ? format_rate : format_seconds)};

  const std::vector<double> below = twin::host_bandwidth_below(platform);
  std::set<double> ratios;
  const bool adds_up = platform.is_tree() || topology::is_wired(platform);
  for (topology::SwitchId id = 1; is_bandwidth && adds_up && id < count_of(below); ++id) {
    const std::vector<LinkId>& uplinks = platform.switch_at(id).uplinks;
    if (below[at(id)] > 0 &&
        std::ranges::any_of(uplinks, [&links](LinkId link) { return links.contains(link); }))
      ratios.insert(below[at(id)] / topology::capacity_of(platform, uplinks));
  }
  if (!ratios.empty()) parts.push_back(range_text(ratios, oversubscription_text));

  if (const auto twin = twin::read_twin(platform)) {
    const auto kinds = twin::kinds_of_links(twin->links, platform);
    const bool measured = std::ranges::all_of(links, [&](LinkId id) {
      const twin::LinkKind* const kind = kinds[at(id)];
      return kind != nullptr && (is_bandwidth ? kind->bandwidth_measured : kind->latency_measured);
    });
    parts.emplace_back(measured ? "measured" : "assumed");
  }
  return join(parts, ", ");
}

}  // namespace

std::vector<std::string> take_platform_edits(std::vector<std::string>& settings) {
  std::vector<std::string> edits;
  std::vector<std::string> others;
  for (std::string& setting : settings) {
    const auto sides = parse_assignment(setting);
    (sides && is_platform_key(sides->first) ? edits : others).push_back(std::move(setting));
  }
  settings = std::move(others);
  return edits;
}

std::map<std::string, std::string> describe_edited_links(const Topology& platform,
                                                         const std::vector<std::string>& edits) {
  std::map<std::string, std::string> described;
  for (const std::string_view edit : edits) {
    const std::string key = parse_assignment(edit).value().first;
    const std::string word = lower_case(key);
    if (!word.ends_with("bandwidth") && !word.ends_with("latency")) continue;
    try {
      described.emplace(edit, describe_links(platform, key));
    } catch (const InputError&) {
      continue;  // a later edit took that rack away
    }
  }
  return described;
}

}  // namespace mpitwin::launch

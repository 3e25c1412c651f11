#include "mpitwin/topology/edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/mesh/resizing.hpp"

namespace mpitwin::topology {
namespace {

constexpr std::string_view platform_prefix = "platform.";

constexpr std::array<std::pair<std::string_view, Part>, 5> counted_parts{
    {{"racks", Part::racks},
     {"hosts_per_rack", Part::hosts_per_rack},
     {"pods", Part::pods},
     {"groups", Part::pods},
     {"spines", Part::spines}}};
constexpr std::array<std::string_view, 3> fabric_keys{"routing", "fail", "dimensions"};

const Part* part_named(std::string_view word) {
  const auto* const found = std::ranges::find_if(
      counted_parts, [word](const auto& entry) { return entry.first == word; });
  return found == counted_parts.end() ? nullptr : &found->second;
}

/// Of a fabric: a tier, the tiers of that stem, such as "local", or one cable.
void add_cables_at(const Topology& platform, const std::string& level, std::set<LinkId>& links) {
  const std::string word = lower_case(level);
  for (const Wiring::Cable& cable : wiring_of(platform).cables) {
    const std::string_view stem =
        std::string_view(cable.tier).substr(0, cable.tier.find_first_of("0123456789"));
    if (word.empty() || word == cable.tier || word == stem ||
        level == platform.link(cable.link).name)
      links.insert(cable.link);
  }
}

std::set<LinkId> links_at(const Topology& platform, const std::string& level) {
  std::set<LinkId> links;
  const auto add = [&links](const std::vector<LinkId>& more) {
    links.insert(more.begin(), more.end());
  };
  const std::string word = lower_case(level);
  const Hierarchy hierarchy(platform);
  for (const Host& host : platform.hosts()) {
    if (word == "host" || word.empty()) add(host.uplinks);
    if (word == "loopback" && host.loopback != none) add({host.loopback});
  }
  for (SwitchId id = 0; id < hierarchy.switch_count(); ++id) {
    const Switch& at_level = platform.switch_at(id);
    if (word == "uplink" || word.empty() || level == at_level.name ||
        word == fmt::format("uplink{}", hierarchy.height(id) + 1)) {
      add(at_level.uplinks);
    }
    if ((word == "backbone" || word.empty()) && at_level.backbone != none) add({at_level.backbone});
  }
  if (is_wired(platform)) add_cables_at(platform, level, links);
  if (links.empty()) {
    throw InputError(fmt::format(
        "the platform has no '{}' links; a level is host, uplink, uplink1, "
        "uplink2..., local, global, dimension1..., backbone, loopback, or a switch below the root",
        level));
  }
  return links;
}

std::optional<double> factor_in(std::string_view value) {
  if (value.ends_with('x')) return parse_number(value.substr(0, value.size() - 1));
  return value.starts_with('x') ? parse_number(value.substr(1)) : std::nullopt;
}

std::string without_platform_prefix(const std::string& key) {
  return key.substr(lower_case(key).starts_with(platform_prefix) ? platform_prefix.size() : 0);
}

void edit_links(Topology& platform, const std::string& key, const std::string& value) {
  const bool is_bandwidth = lower_case(key).ends_with("bandwidth");
  const std::optional<double> factor = factor_in(value);
  const std::optional<double> amount = factor         ? factor
                                       : is_bandwidth ? parse_rate(value)
                                                      : parse_seconds(value);
  if (!amount || *amount < 0 || (is_bandwidth && *amount == 0)) {
    throw InputError(
        fmt::format("{} cannot be '{}'; give a value such as {}, or a factor such as 0.5x", key,
                    value, is_bandwidth ? "10Gbps" : "2us"));
  }
  for (const LinkId id : links_of_key(platform, key)) {
    double& edited = is_bandwidth ? platform.link(id).bandwidth : platform.link(id).latency;
    edited = factor ? edited * *factor : *amount;
  }
  refresh_pools(platform);
}

int count_in(const std::string& key, std::string_view value) {
  if (const std::optional<int> count = parse_count(value, limits::hosts)) return *count;
  throw InputError(
      fmt::format("{} must be a whole number from 1 to {}, not '{}'", key, limits::hosts, value));
}

void edit_fabric(Topology& platform, const std::string& key, const std::string& value) {
  const std::string word = lower_case(value);
  if (key == "dimensions") {
    platform = with_dimensions(platform, transformed(split(word, 'x'), [](std::string_view size) {
                                 return count_in("a dimension", size);
                               }));
    return;
  }
  if (key == "fail" && word == "none") return;
  if (!is_wired(platform)) {
    throw InputError(fmt::format(
        "{} needs a choice of paths: a fat tree, dragonfly or torus, or the cables of a DOT or "
        "InfiniBand file; this platform has one path between two hosts",
        key));
  }
  if (key == "fail") return fail(platform, value);
  if (word != "static" && word != "adaptive")
    throw InputError(fmt::format("routing is static or adaptive, not '{}'", value));
  set_adaptive(platform, word == "adaptive");
}

}  // namespace

std::set<LinkId> links_of_key(const Topology& platform, const std::string& whole_key) {
  const std::string key = without_platform_prefix(whole_key);
  const std::size_t separator = key.find_last_of("._");
  return links_at(platform, separator == key.npos ? "" : key.substr(0, separator));
}

bool is_platform_key(const std::string& key) {
  const std::string word = lower_case(key);
  return word.starts_with(platform_prefix) || part_named(word) != nullptr ||
         std::ranges::count(fabric_keys, word) > 0 || word.ends_with("bandwidth") ||
         word.ends_with("latency");
}

void edit_platform(Topology& platform, const std::vector<std::string>& edits) {
  for (const std::string_view edit : edits) {
    const auto sides = parse_assignment(edit);
    if (!sides) throw InputError(fmt::format("'{}' is no key=value", edit));
    edit_platform(platform, sides->first, sides->second);
  }
}

void edit_platform(Topology& platform, const std::string& key, const std::string& value) {
  const std::string name = without_platform_prefix(key);
  const std::string word = lower_case(name);
  if (word.ends_with("bandwidth") || word.ends_with("latency"))
    return edit_links(platform, name, value);
  if (std::ranges::count(fabric_keys, word) > 0) return edit_fabric(platform, word, value);
  const Part* const part = part_named(word);
  if (part == nullptr) {
    throw InputError(fmt::format(
        "unknown key '{}'; the platform has racks, hosts_per_rack, pods, groups, spines, "
        "dimensions, routing, fail, LEVEL.bandwidth and LEVEL.latency",
        key));
  }
  platform = with_count_of(platform, *part, count_in(key, value));
}

}  // namespace mpitwin::topology

#include "mpitwin/backends/launch/platform_edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::launch {
namespace {

using topology::LinkId;
using topology::Topology;

constexpr std::string_view platform_prefix = "platform.";

std::set<LinkId> links_at(const Topology& platform, const std::string& level) {
  std::set<LinkId> links;
  const auto add = [&links](const std::vector<LinkId>& more) {
    links.insert(more.begin(), more.end());
  };
  const std::string word = lower_case(level);
  const topology::Hierarchy hierarchy(platform);
  for (const topology::Host& host : platform.hosts()) {
    if (word == "host" || word.empty()) add(host.uplinks);
    if (word == "loopback" && host.loopback != topology::none) add({host.loopback});
  }
  for (topology::SwitchId id = 0; id < hierarchy.switch_count(); ++id) {
    const topology::Switch& at_level = platform.switch_at(id);
    if (word == "uplink" || word.empty() || level == at_level.name ||
        word == fmt::format("uplink{}", hierarchy.height(id) + 1)) {
      add(at_level.uplinks);
    }
    if ((word == "backbone" || word.empty()) && at_level.backbone != topology::none)
      add({at_level.backbone});
  }
  if (links.empty()) {
    throw InputError(
        fmt::format("the platform has no '{}' links; a level is host, uplink, uplink1, "
                    "uplink2..., backbone, loopback, or a switch below the root",
                    level));
  }
  return links;
}

std::optional<double> factor_in(std::string_view value) {
  if (value.ends_with('x')) return parse_number(value.substr(0, value.size() - 1));
  return value.starts_with('x') ? parse_number(value.substr(1)) : std::nullopt;
}

std::set<LinkId> links_of_key(const Topology& platform, const std::string& key) {
  const std::size_t separator = key.find_last_of("._");
  return links_at(platform, separator == key.npos ? "" : key.substr(0, separator));
}

std::string without_platform_prefix(const std::string& key) {
  return key.substr(lower_case(key).starts_with(platform_prefix) ? platform_prefix.size() : 0);
}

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
  for (topology::SwitchId id = 1; is_bandwidth && platform.is_tree() && id < count_of(below);
       ++id) {
    for (const LinkId uplink : platform.switch_at(id).uplinks) {
      if (links.contains(uplink) && below[at(id)] > 0)
        ratios.insert(below[at(id)] / platform.link(uplink).bandwidth);
    }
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
}

}  // namespace

bool is_platform_key(const std::string& key) {
  const std::string word = lower_case(key);
  return word.starts_with(platform_prefix) || word == "racks" || word == "hosts_per_rack" ||
         word.ends_with("bandwidth") || word.ends_with("latency");
}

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

void edit_platform(Topology& platform, const std::vector<std::string>& edits) {
  for (const std::string_view edit : edits) {
    const auto [key, value] = parse_assignment(edit).value();
    edit_platform(platform, key, value);
  }
}

void edit_platform(Topology& platform, const std::string& key, const std::string& value) {
  const std::string name = without_platform_prefix(key);
  const std::string word = lower_case(name);
  if (word.ends_with("bandwidth") || word.ends_with("latency"))
    return edit_links(platform, name, value);
  if (word != "racks" && word != "hosts_per_rack") {
    throw InputError(
        fmt::format("unknown key '{}'; the platform has racks, hosts_per_rack, "
                    "LEVEL.bandwidth and LEVEL.latency",
                    key));
  }
  const std::optional<int> wanted = parse_count(value, limits::hosts);
  if (!wanted) {
    throw InputError(
        fmt::format("{} must be a whole number from 1 to {}, not '{}'", key, limits::hosts, value));
  }

  platform = word == "racks" ? topology::resized(platform, wanted, {})
                             : topology::resized(platform, {}, wanted);
}

std::map<std::string, std::string> describe_edited_links(const Topology& platform,
                                                         const std::vector<std::string>& edits) {
  std::map<std::string, std::string> described;
  for (const std::string_view edit : edits) {
    const std::string key = without_platform_prefix(parse_assignment(edit).value().first);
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

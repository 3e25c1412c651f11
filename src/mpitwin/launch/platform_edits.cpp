#include "mpitwin/launch/platform_edits.hpp"

#include <fmt/core.h>

#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/reshape.hpp"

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
  const std::size_t separator = key.find_last_of("._");
  for (const LinkId id :
       links_at(platform, separator == key.npos ? "" : key.substr(0, separator))) {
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
    const std::size_t equals = setting.find('=');
    const bool is_edit =
        equals != setting.npos && is_platform_key(std::string(trim(setting.substr(0, equals))));
    (is_edit ? edits : others).push_back(std::move(setting));
  }
  settings = std::move(others);
  return edits;
}

void edit_platform(Topology& platform, const std::vector<std::string>& edits) {
  for (const std::string_view edit : edits) {
    const std::size_t equals = edit.find('=');
    edit_platform(platform, std::string(trim(edit.substr(0, equals))),
                  std::string(trim(edit.substr(equals + 1))));
  }
}

void edit_platform(Topology& platform, const std::string& key, const std::string& value) {
  const std::string name =
      key.substr(lower_case(key).starts_with(platform_prefix) ? platform_prefix.size() : 0);
  const std::string word = lower_case(name);
  if (word.ends_with("bandwidth") || word.ends_with("latency"))
    return edit_links(platform, name, value);
  if (word != "racks" && word != "hosts_per_rack") {
    throw InputError(
        fmt::format("unknown key '{}'; the platform has racks, hosts_per_rack, "
                    "LEVEL.bandwidth and LEVEL.latency",
                    key));
  }
  const std::int64_t count = parse_integer(value).value_or(0);
  if (count < 1 || count > limits::hosts) {
    throw InputError(
        fmt::format("{} must be a whole number from 1 to {}, not '{}'", key, limits::hosts, value));
  }
  const std::optional<int> wanted = static_cast<int>(count);
  platform = word == "racks" ? topology::resized(platform, wanted, {})
                             : topology::resized(platform, {}, wanted);
}

}  // namespace mpitwin::launch

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::topology {
namespace {

struct HostEntry {
  std::vector<std::string> names;
  int slots = 1;
};

int slot_count(std::string_view text) {
  if (const auto count = parse_count(text, limits::ranks)) return *count;
  throw InputError(fmt::format("'{}' is not a number of slots", text));
}

/// Open MPI's `host slots=N`, MPICH's `host:N`, or a bare name. Launchers' other keys are skipped.
HostEntry parse_host_entry(std::string_view line) {
  const auto unknown = [line] {
    return InputError(fmt::format(
        "'{:.60}' is no line of a host file (HOST, HOST:N or HOST slots=N), and the file is not "
        "SimGrid XML, DOT, topology.conf or the output of ibnetdiscover",
        line));
  };
  std::string joined;  // Open MPI allows spaces around '='
  for (const std::string_view part : split(line, '=')) joined += fmt::format("{}=", part);
  joined.pop_back();
  const std::vector<std::string_view> words = words_of(joined);
  std::string_view host = words.front();
  host.remove_prefix(host.find('@') + 1);  // a user's name
  const std::vector<std::string_view> fields = split(host, ':');

  HostEntry entry{expand_host_list(fields.front())};
  for (const std::string& name : entry.names) {
    // "node,4" is rather a table than two hosts.
    if (!is_plain_name(name) || parse_integer(name)) throw unknown();
  }
  if (entry.names.empty()) throw unknown();
  if (fields.size() > 1) entry.slots = slot_count(fields[1]);
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    const std::vector<std::string_view> setting = split(*word, '=');
    const std::string key = lower_case(setting.front());
    if (setting.size() == 1 && words.size() == 2 && parse_integer(*word))
      entry.slots = slot_count(*word);
    else if (setting.size() != 2)
      throw unknown();
    else if (key == "slots" || key == "cpu" || key == "count")
      entry.slots = slot_count(setting.back());
    else if (!key.starts_with("max") && key != "ifhn" && key != "binding" && key != "user" &&
             key != "username" && key != "port")
      throw InputError(fmt::format("a host file has no key '{}'; it may mean 'slots'", key));
  }
  return entry;
}

}  // namespace

Topology read_host_file(std::string_view text, Findings& findings) {
  Cabling cabling(findings);
  std::vector<std::pair<std::size_t, HostEntry>> entries;
  std::size_t number = 0;
  for (const std::string_view whole : lines_of(text)) {
    ++number;
    const std::string_view content = trim(whole.substr(0, whole.find('#')));
    if (content.empty()) continue;
    try {
      entries.emplace_back(number, parse_host_entry(content));
    } catch (const InputError& error) {
      findings.stop(number, error.what());
    }
    // Lone names are not counted here, as batch systems repeat a host once a core.
    const std::size_t listed = entries.back().second.names.size();
    if (listed > 1) cabling.announce_hosts(listed, number);
  }

  cabling.fabric.is_directed = true;
  const Fabric::Node top = cabling.fabric.add_switch("switch");
  for (const auto& [line, entry] : entries) {
    for (const std::string& name : entry.names) {
      const bool is_new = !cabling.has_host(name);
      const Fabric::Node host = cabling.host(name, line);
      int& cores = cabling.details(host).cores;
      cores = std::min(entry.slots + (is_new ? 0 : cores), limits::ranks);
      if (is_new) cabling.connect(host, top, line);
    }
  }
  return std::move(cabling).finish();
}

std::string to_host_file(const Topology& topology) {
  std::string text;
  for (const Host& host : topology.hosts()) {
    if (!is_plain_name(host.name) || parse_integer(host.name))
      throw InputError(fmt::format("a host file cannot hold the name '{}'", host.name));
    text += !has_stated_cores(host) ? host.name + "\n"
                                    : fmt::format("{} slots={}\n", host.name, host.cores);
  }
  return text;
}

}  // namespace mpitwin::topology

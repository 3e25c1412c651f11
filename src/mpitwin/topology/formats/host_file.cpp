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
        "SimGrid XML, DOT, Slurm's topology or the output of ibnetdiscover or iblinkinfo",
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

/// LSF has all hosts in one line: "a 2 b 2" in LSB_MCPU_HOSTS, "a a b b" in LSB_HOSTS, and
/// "2*a:2*b" from bjobs. Empty for any other line.
std::vector<HostEntry> parse_lsf_hosts(std::string_view line) {
  const auto assignment = line.starts_with("LSB_") ? parse_assignment(line) : std::nullopt;
  std::string list = assignment ? assignment->second : std::string(line);
  const bool has_stars = list.find('*') != std::string::npos;
  std::ranges::replace_if(
      list, [&](char c) { return c == '"' || c == '\'' || (has_stars && c == ':'); }, ' ');
  const std::vector<std::string_view> words = words_of(list);
  const bool has_counts = words.size() > 1 && parse_integer(words[1]);
  if (has_counts && words.size() % 2 != 0) return {};

  std::vector<HostEntry> entries;
  for (std::size_t next = 0; next < words.size(); next += has_counts ? 2 : 1) {
    const std::size_t star = words[next].find('*');
    const std::string name(words[next].substr(star + 1));
    if (!is_plain_name(name) || parse_integer(name)) return {};
    const std::string_view slots =
        star != std::string_view::npos ? words[next].substr(0, star) : "1";
    if (!parse_integer(has_counts ? words[next + 1] : slots)) return {};
    entries.push_back({{name}, slot_count(has_counts ? words[next + 1] : slots)});
  }
  // Bare words may be a sentence, unless each is numbered or stands beside its repetition.
  const auto is_numbered = [](std::string_view word) {
    return word.find_first_of("0123456789") != word.npos;
  };
  const bool is_list = assignment || has_counts || std::ranges::all_of(words, is_numbered) ||
                       std::ranges::adjacent_find(words) != words.end();
  return is_list ? entries : std::vector<HostEntry>();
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
      std::vector<HostEntry> found = parse_lsf_hosts(content);
      if (found.empty()) found = {parse_host_entry(content)};
      for (HostEntry& entry : found) entries.emplace_back(number, std::move(entry));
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

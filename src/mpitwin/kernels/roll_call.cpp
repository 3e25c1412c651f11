#include "mpitwin/kernels/roll_call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::kernels {
namespace {

/// Each host with the number of ranks that it has in a row.
std::vector<std::pair<std::string, int>> host_runs(const std::vector<std::string>& hosts) {
  std::vector<std::pair<std::string, int>> runs;
  for (const std::string& host : hosts) {
    if (runs.empty() || runs.back().first != host) runs.emplace_back(host, 0);
    ++runs.back().second;
  }
  return runs;
}

/// "a (0-1), b (2)", around `rank` if there are many.
std::string hosts_around(const std::vector<std::string>& hosts, int rank) {
  constexpr std::size_t most = 16;
  std::vector<std::string> items;
  std::size_t centre = 0;
  int first = 0;
  for (const auto& [host, count] : host_runs(hosts)) {
    if (first <= rank) centre = items.size();
    items.push_back(fmt::format("{} ({}{})", host.empty() ? "?" : host, first,
                                count > 1 ? fmt::format("-{}", first + count - 1) : ""));
    first += count;
  }
  const std::size_t from = centre < most ? 0 : centre - most / 2;
  std::string text = from > 0 ? "..., " : "";
  for (std::size_t i = from; i < std::min(from + most, items.size()); ++i)
    text += (i > from ? ", " : "") + items[i];
  return from + most < items.size() ? text + ", ..." : text;
}

/// Whether a rank that was planned for `planned` may be there, if its machine says `found`.
bool may_be_on(const std::string& planned, const std::string& found, bool takes_aliases,
               const topology::Topology& all_planned, const topology::Topology* platform) {
  if (const auto known = all_planned.find_host(found))
    return all_planned.host(*known).name == planned;
  if (!takes_aliases) return false;
  if (platform == nullptr) return true;
  const auto one = platform->find_host(planned);
  const auto other = platform->find_host(found);
  return !one || !other || one == other;
}

}  // namespace

std::vector<std::string> RollCall::to_words() const {
  std::vector<std::string> words{fmt::format("ranks={}", ranks)};
  if (takes_aliases) words.emplace_back("aliases=yes");
  // Linux limits the length of a word, and Hydra their number.
  constexpr std::size_t longest_word = 60'000;
  for (const auto& [host, count] : host_runs(hosts)) {
    const bool has_room = words.back().starts_with("hosts=") && words.back().size() < longest_word;
    (has_room ? words.back() += ',' : words.emplace_back("hosts=")) +=
        fmt::format("{},{}", percent_encode(host), count);
  }
  return words;
}

RollCall RollCall::from_words(const std::vector<std::string>& words) {
  RollCall call;
  for (const std::string& word : words) {
    const auto [key, value] = parse_assignment(word).value_or(std::pair("", ""));
    if (key == "ranks") call.ranks = static_cast<int>(parse_integer(value).value());
    if (key == "aliases") call.takes_aliases = true;
    if (key != "hosts") continue;
    const std::vector<std::string_view> fields = split(value, ',');
    for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
      call.hosts.insert(call.hosts.end(),
                        static_cast<std::size_t>(parse_integer(fields[i + 1]).value()),
                        percent_decode(fields[i]));
    }
  }
  return call;
}

std::string RollCall::check_size(int met, const std::string& library) const {
  if (ranks == 0 || met == ranks) return {};
  const std::string fact = fmt::format("{} ranks were asked for but {} met", ranks, met);
  if (met > 1) return fact + ": leave out the launcher's own options that set their number";
  return fmt::format(
      "{}: the launcher does not belong to {}. Name that library's own with --launcher; or for "
      "srun, a plugin from `srun --mpi=list` with --launcher-arg=--mpi=NAME, and for Intel MPI "
      "Slurm's libpmi2.so in I_MPI_PMI_LIBRARY",
      fact, library.substr(0, library.find(',')));
}

std::string RollCall::check_hosts(const std::vector<std::string>& found,
                                  const topology::Topology* platform) const {
  topology::Topology all_planned;  // it knows a host with and without its domain
  std::map<std::string, std::string> found_for;
  for (const std::string& host : hosts) {
    if (found_for.emplace(host, "").second) all_planned.add_host({.name = host});
  }
  std::map<std::string, std::string> planned_for;
  for (std::size_t rank = 0; rank < std::min(hosts.size(), found.size()); ++rank) {
    if (found[rank].empty()) continue;
    std::string& machine = found_for[hosts[rank]];
    if (machine.empty()) machine = found[rank];
    // One machine for each planned host, and one planned host for each machine.
    if (machine == found[rank] &&
        planned_for.emplace(machine, hosts[rank]).first->second == hosts[rank] &&
        may_be_on(hosts[rank], machine, takes_aliases, all_planned, platform)) {
      continue;
    }
    return fmt::format(
        "the launcher did not put the ranks where they were planned, first rank {}\n  planned: "
        "{}\n  found:   {}\n{}",
        rank, hosts_around(hosts, static_cast<int>(rank)),
        hosts_around(found, static_cast<int>(rank)),
        takes_aliases ? "Leave out its own options and variables that place ranks, name each "
                        "machine once, or choose another with --launcher"
                      : "Give it these hosts with --launcher-arg, under the names that `hostname` "
                        "prints there, or choose a launcher that mpitwin knows with --launcher");
  }
  return {};
}

std::vector<std::string> RollCall::as_known_to(const topology::Topology& platform,
                                               std::vector<std::string> found) const {
  for (std::size_t rank = 0; rank < std::min(hosts.size(), found.size()); ++rank) {
    if (!platform.find_host(found[rank]) && platform.find_host(hosts[rank]))
      found[rank] = hosts[rank];
  }
  return found;
}

}  // namespace mpitwin::kernels

#include "mpitwin/plan/elastic/roster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::plan {
namespace {

bool was_launched(const Process& process) { return process.launch_rank != Process::not_launched; }

}  // namespace

Roster launched(const std::vector<std::string>& hosts, int members, bool parked_stand_in) {
  Roster roster;
  for (int rank = 0; rank < count_of(hosts); ++rank) {
    const bool parks = rank >= members;
    (parks ? roster.parked : roster.members)
        .push_back({hosts[at(rank)], rank, parks && parked_stand_in});
  }
  return roster;
}

Roster after_waking(Roster roster, int count, const std::vector<std::string>& hosts) {
  std::vector<Process>& parked = roster.parked;
  if (count > count_of(parked)) {
    throw InputError(fmt::format("{} ranks are parked; launch {} to reach this size", parked.size(),
                                 count_of(roster.members) + count));
  }
  if (hosts.empty()) {
    roster.members.insert(roster.members.end(), parked.begin(), parked.begin() + count);
    parked.erase(parked.begin(), parked.begin() + count);
  }
  for (const std::string& host : hosts) {
    const auto found = std::ranges::find_if(
        parked, [&host](const Process& process) { return is_same_host(process.host, host); });
    if (found == parked.end()) {
      throw InputError(fmt::format("too few ranks are parked on host '{}'", host));
    }
    roster.members.push_back(std::move(*found));
    parked.erase(found);
  }
  return roster;
}

Roster after_leaving(const Roster& roster, const std::vector<int>& ranks) {
  std::vector<bool> leaves(roster.members.size());
  for (const int rank : ranks) {
    if (rank < 0 || rank >= count_of(leaves)) {
      throw InputError(fmt::format("there is no rank {} among {}", rank, leaves.size()));
    }
    leaves[at(rank)] = true;
  }
  Roster next{.parked = roster.parked};
  for (std::size_t rank = 0; rank < leaves.size(); ++rank) {
    const Process& process = roster.members[rank];
    if (!leaves[rank]) {
      next.members.push_back(process);
    } else if (was_launched(process)) {
      next.parked.push_back(process);
    }
  }
  if (std::ranges::none_of(next.members, was_launched)) {
    throw InputError("at least one rank of the original launch must stay");
  }
  std::ranges::sort(next.parked, {}, &Process::launch_rank);
  return next;
}

std::vector<std::string> held_hosts(const Roster& roster) {
  std::set<std::string_view> hosts;
  for (const Process& process : roster.members) hosts.insert(process.host);
  for (const Process& process : roster.parked) {
    if (!process.stands_in) hosts.insert(process.host);
  }
  return {hosts.begin(), hosts.end()};
}

std::vector<std::string> freed_hosts(const Roster& before, const Roster& after) {
  std::vector<std::string> freed;
  std::ranges::set_difference(held_hosts(before), held_hosts(after), std::back_inserter(freed));
  return freed;
}

bool is_same_host(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  if (a.size() < b.size() && b[a.size()] != '.') return false;
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(a, b.substr(0, a.size()), {}, lower, lower);
}

std::string encode(const Roster& roster) {
  std::string text;
  const auto add = [&text](std::string_view role, const Process& process) {
    text += fmt::format("{},{},{:d},{}\n", role, process.launch_rank, process.stands_in,
                        percent_encode(process.host));
  };
  for (const Process& process : roster.members) add("member", process);
  for (const Process& process : roster.parked) add("parked", process);
  return text;
}

Roster decode_roster(std::string_view text) {
  Roster roster;
  for (const std::string_view line : lines_of(text)) {
    const std::vector<std::string_view> fields = split(line, ',');
    (fields.at(0) == "member" ? roster.members : roster.parked)
        .push_back({.host = percent_decode(fields.at(3)),
                    .launch_rank = std::stoi(std::string(fields.at(1))),
                    .stands_in = fields.at(2) == "1"});
  }
  return roster;
}

}  // namespace mpitwin::plan

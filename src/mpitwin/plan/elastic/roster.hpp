#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Who is in an elastic job, who is parked, and which hosts they hold. Functions that cannot do
/// what is asked throw InputError.
namespace mpitwin::plan {

struct Process {
  static constexpr int not_launched = -1;

  std::string host;
  /// Its rank in the launch. A process that has one cannot exit before the job does.
  int launch_rank = not_launched;
  /// On the simulator: a launched rank that plays a spawned one, so that parked it holds no host.
  bool stands_in = false;

  bool operator==(const Process&) const = default;
};

struct Roster {
  /// In the order of their ranks.
  std::vector<Process> members;
  /// In the order of their launch ranks.
  std::vector<Process> parked;

  bool operator==(const Roster&) const = default;
};

/// One rank on each of `hosts`, of which the first `members` work and the others are parked.
Roster launched(const std::vector<std::string>& hosts, int members, bool parked_stand_in);

/// With `count` parked processes as the last members: one on each of `hosts` if any are named, or
/// else the first.
Roster after_waking(Roster roster, int count, const std::vector<std::string>& hosts);

/// Without the members at `ranks`, which park or exit. The others keep their order. At least one
/// launched rank must stay, to dismiss the parked ones in the end.
Roster after_leaving(const Roster& roster, const std::vector<int>& ranks);

/// The hosts that have a process on them, working or parked, in alphabetical order.
std::vector<std::string> held_hosts(const Roster& roster);
std::vector<std::string> freed_hosts(const Roster& before, const Roster& after);

/// Whether two names are equal, or one is the other with a domain; in any letter case.
bool is_same_host(std::string_view a, std::string_view b);

/// As text without NUL, to send between ranks, and back.
std::string encode(const Roster& roster);
Roster decode_roster(std::string_view text);

}  // namespace mpitwin::plan

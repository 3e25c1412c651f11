#pragma once

#include <any>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/kernels/cost.hpp"
#include "mpitwin/kernels/job.hpp"
#include "mpitwin/kernels/playing.hpp"
#include "mpitwin/kernels/repetitions.hpp"
#include "mpitwin/kernels/work.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/scenario/settings.hpp"

namespace mpitwin::kernels {

/// A kernel whose keys have been read and whose work has been planned.
struct Prepared {
  /// For the kernel's rank side. Simulated ranks all share it.
  std::any study;
  /// The most that one rank holds in payload buffers, for refusing or folding a large run.
  Bytes payload_bytes = 0;
  /// The most messages that one rank has in flight; the simulator keeps a record of each.
  int messages_in_flight = 1;
  /// For telling the user how long it will take.
  std::vector<Work> work;
  /// About how many messages all ranks send on the simulator; 0 leaves that to `work`.
  double messages = 0;
  /// See comm::share_links_quickly.
  bool shares_quickly = false;
  /// Set if the simulator is to play it from its plans.
  std::optional<Cost> playing;

  Cost cost_on_ranks(int ranks) const;
};

/// How a kernel measures what another tool has: at that series' size, and with one further key.
struct Imitation {
  std::string key;
  std::string value;
  enum class Traffic { one_pair, trains, tree, all_pairs };
  Traffic traffic = Traffic::one_pair;
  /// For the key of that name, unless it is empty.
  std::string algorithm;

  auto operator<=>(const Imitation&) const = default;
};

/// What a kernel that changes the size of its job needs of the back end.
struct Growth {
  int first_ranks = 0;
  int most_ranks = 0;
  /// The host of each of those, or none.
  std::vector<std::string> hosts;
  /// Whether further ranks are spawned, or launched and parked; empty leaves it to the back end.
  std::optional<bool> spawns;
};

/// All that the front end knows of a kernel. None of it makes an MPI call.
struct Kernel {
  std::string name;
  std::string summary;
  std::vector<std::string> metrics;
  /// Reads all keys, which declares them, refuses what the job cannot run (InputError), and plans.
  Prepared (*prepare)(scenario::Keys& keys, const Job& job);
  /// Empty for a series that it cannot imitate.
  std::optional<Imitation> (*imitate)(const results::Key& imported) = nullptr;
  /// For a study that is `playing`. `platform` has the faults that `job` knows nothing of, and must
  /// outlive the bill.
  Playbill (*play)(const std::any& study, const Job& job,
                   const topology::Topology& platform) = nullptr;
  Growth (*growth)(scenario::Keys& keys) = nullptr;
  /// Writes into the keys what the back end has decided of that.
  void (*settle_growth)(const Growth& decided, scenario::Settings& settings) = nullptr;
};

}  // namespace mpitwin::kernels

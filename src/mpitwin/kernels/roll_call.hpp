#pragma once

#include <string>
#include <vector>

#include "mpitwin/topology/topology.hpp"

namespace mpitwin::kernels {

/// Where a launcher was asked to start ranks, to hold against where they find themselves.
struct RollCall {
  int ranks = 0;
  /// The host of each rank; empty if the launcher was free to choose.
  std::vector<std::string> hosts;
  /// Set if the launcher was handed `hosts`. Then a machine that calls itself by a name that we do
  /// not know is taken for the one that was named: by an address, an alias or Slurm's NodeName.
  bool takes_aliases = false;

  /// For a command line, and back; other words are skipped.
  std::vector<std::string> to_words() const;
  static RollCall from_words(const std::vector<std::string>& words);

  /// These give what is wrong and what to do about it, or nothing.
  std::string check_size(int met, const std::string& library) const;
  /// `found` has the host of each rank, or nothing for one that has not been heard from.
  std::string check_hosts(const std::vector<std::string>& found,
                          const topology::Topology* platform) const;

  /// `found`, with the planned name for each machine that `platform` knows only by that.
  std::vector<std::string> as_known_to(const topology::Topology& platform,
                                       std::vector<std::string> found) const;
};

}  // namespace mpitwin::kernels

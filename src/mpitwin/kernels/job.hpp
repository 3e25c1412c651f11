#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/kernels/seat.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::kernels {

/// What is known about a launch before anything is measured; the same on every rank.
struct Job {
  /// The distinct host names, in the order of their first rank.
  std::vector<std::string> hosts;
  /// For each rank, its position in `hosts`.
  std::vector<int> host_of_rank;
  /// Of each rank; empty if they are simulated, or have not started.
  std::vector<Seat> seats;
  /// The scenario's platform, if it has one. Under real MPI it need not list the job's hosts.
  std::optional<topology::Topology> platform;
  /// Differs from launch to launch.
  std::uint64_t seed = 0;
  /// Which launch this is, from 0; only the front end knows.
  int launch = 0;
  bool is_simulated = false;
  /// The platform's links or hosts may change with time; only the front end knows.
  bool has_profiles = false;
  /// The MPI library's version text; empty before the ranks have started.
  std::string library;

  /// `names` has the host of each rank.
  void place(const std::vector<std::string>& names);

  int ranks() const { return static_cast<int>(host_of_rank.size()); }
  const std::string& host_of(int rank) const;
  /// "on_node" or "off_node".
  std::string level_between(int a, int b) const;
};

}  // namespace mpitwin::kernels

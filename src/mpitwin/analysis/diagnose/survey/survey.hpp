#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/survey/fabric.hpp"
#include "mpitwin/results/result.hpp"

namespace mpitwin::diagnose {

/// Messages up to this size load no link, so their times can be trusted in a full round.
inline constexpr Bytes latency_sized = 4 * KiB;
/// Messages from this size fill the links that they cross.
inline constexpr Bytes bandwidth_sized = 64 * KiB;

/// The one-way times of one pair at one size, in seconds.
struct Timing {
  float median = 0;
  /// The 99th percentile.
  float tail = 0;
};

/// Pairs of ranks that talked at the same time.
struct Round {
  std::vector<Meeting> ranks;
  /// For each size, one a pair.
  std::vector<std::vector<Timing>> timings;
};

/// Two hosts that talked while all others were silent.
struct Solo {
  Meeting hosts;
  /// One a size.
  std::vector<Timing> timings;
};

/// One message of the largest size from each first host to its second, all at once.
struct LoadTest {
  std::vector<Meeting> flows;
  /// Until the last had arrived.
  double time = 0;
};

struct BitErrors {
  Meeting ranks;
  std::uint64_t bits = 0;
};

/// All that one run of the kernel `pair_latency` measured.
struct Survey {
  std::string transport = "mpi";
  int launch = 0;
  std::vector<std::string> hosts;
  /// For each rank, its position in `hosts`.
  std::vector<int> host_of_rank;
  /// Ascending.
  std::vector<Bytes> sizes;
  std::vector<Round> rounds;
  std::vector<Solo> solos;
  std::vector<LoadTest> load_tests;
  /// Only of the pairs that had any.
  std::vector<BitErrors> bit_errors;
  /// That of the scenario's platform, if it lists the hosts.
  std::optional<Fabric> fabric;

  Meeting hosts_of(Meeting ranks) const {
    return {host_of_rank[at(ranks.first)], host_of_rank[at(ranks.second)]};
  }
};

/// The stored form; docs/kernels/pair_latency.md describes it.
std::vector<results::Table> to_tables(const Survey& survey);
/// One for each launch and `pair_latency` kernel. Throws InputError if the tables are corrupt.
std::vector<Survey> surveys_in(const results::Result& result);

}  // namespace mpitwin::diagnose

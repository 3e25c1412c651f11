#pragma once

#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/base/units.hpp"

/// Which algorithm an MPI library runs for a collective. plan/collectives spells the algorithms
/// out.
namespace mpitwin::twin {

enum class Collective {
  barrier,
  broadcast,
  reduce,
  allreduce,
  allgather,
  alltoall,
  reduce_scatter,
  gather,
  scatter,
  scan,
  exclusive_scan
};
inline constexpr std::array<std::string_view, 11> collective_names{
    "barrier",        "broadcast", "reduce",  "allreduce", "allgather",     "alltoall",
    "reduce_scatter", "gather",    "scatter", "scan",      "exclusive_scan"};

enum class Algorithm {
  linear,
  chain,
  binary,
  split_binary,
  /// A parent serves its children in turn; in the next two, all at once.
  binomial,
  binomial_at_once,
  knomial,
  scatter_doubling,
  scatter_ring,
  reduce_broadcast,
  recursive_doubling,
  recursive_halving,
  butterfly,
  rabenseifner,
  ring,
  bruck,
  neighbour_exchange,
  pairwise,
  throttled,
  dissemination
};
inline constexpr std::array<std::string_view, 20> algorithm_names{"linear",
                                                                  "chain",
                                                                  "binary",
                                                                  "split_binary",
                                                                  "binomial",
                                                                  "binomial_at_once",
                                                                  "knomial",
                                                                  "scatter_doubling",
                                                                  "scatter_ring",
                                                                  "reduce_broadcast",
                                                                  "recursive_doubling",
                                                                  "recursive_halving",
                                                                  "butterfly",
                                                                  "rabenseifner",
                                                                  "ring",
                                                                  "bruck",
                                                                  "neighbour_exchange",
                                                                  "pairwise",
                                                                  "throttled",
                                                                  "dissemination"};

std::string_view name_of(Collective collective);
std::optional<Collective> collective_named(std::string_view name);

struct Choice {
  Algorithm algorithm = Algorithm::linear;
  /// One rank of each node runs the algorithm, for all that node's ranks.
  bool through_leaders = false;
  /// A tree passes its message on in pieces of this size; 0 keeps it whole.
  Bytes segment = 0;

  bool operator==(const Choice&) const = default;
};

/// "binomial", "chain in segments of 8 KiB", "ring through node leaders"
std::string describe(const Choice& choice);

/// The size by which a library switches: a call's own, or that times the ranks of a node, or times
/// all ranks.
enum class Measure { message, node, total };
inline constexpr std::array<std::string_view, 3> measure_names{"message", "node", "total"};

/// A call, as far as a choice depends on it.
struct Demand {
  int ranks = 1;
  /// Each rank's block where ranks contribute or get blocks, and otherwise the whole vector, as
  /// for reduce_scatter.
  Bytes bytes = 0;
  int ranks_per_node = 1;

  Bytes size(Measure measure) const;
};

/// Applies to calls below both of its bounds.
struct Rule {
  static constexpr int any_ranks = std::numeric_limits<int>::max();
  static constexpr Bytes any_size = std::numeric_limits<Bytes>::max();

  int ranks_below = any_ranks;
  Bytes bytes_below = any_size;
  Choice choice;
  Measure measure = Measure::message;
  bool needs_power_of_two = false;

  bool applies_to(const Demand& demand) const;
  bool operator==(const Rule&) const = default;
};

/// For each collective the first rule that applies decides, and the last applies to every call.
using Rules = std::map<Collective, std::vector<Rule>>;

Choice choose(const Rules& rules, Collective collective, const Demand& demand);

/// The defaults of the library with this version text, such as "Open MPI v4.1.4". MPICH's stand
/// for its derivatives; any other library gets algorithms that both use at scale.
const Rules& default_rules(std::string_view library);
/// "Open MPI", "MPICH", or empty.
std::string_view library_family(std::string_view library);

}  // namespace mpitwin::twin

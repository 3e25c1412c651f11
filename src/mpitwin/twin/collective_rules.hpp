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
  dissemination,
  in_order_binary,
  /// The root serves all at once; in the next, it asks each in turn.
  linear_at_once,
  linear_sync,
  double_ring,
  /// Two of the library's own collectives, such as its reduce and then its broadcast.
  nonoverlapping
};
inline constexpr std::array<std::string_view, 25> algorithm_names{"linear",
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
                                                                  "dissemination",
                                                                  "in_order_binary",
                                                                  "linear_at_once",
                                                                  "linear_sync",
                                                                  "double_ring",
                                                                  "nonoverlapping"};

std::string_view name_of(Collective collective);
std::optional<Collective> collective_named(std::string_view name);
/// Of a reduction, the first keeps its operands in order.
std::vector<Algorithm> algorithms_of(Collective collective);

struct Choice {
  Algorithm algorithm = Algorithm::linear;
  /// One rank of each node runs the algorithm, for all that node's ranks.
  bool through_leaders = false;
  /// A tree passes its message on in pieces of this size; 0 keeps it whole.
  Bytes segment = 0;
  /// So many chains leave the root.
  int fanout = 1;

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
  int nodes_below = any_ranks;

  bool applies_to(const Demand& demand) const;
  bool operator==(const Rule&) const = default;
};

/// For each collective the first rule that applies decides, and the last applies to every call.
using Rules = std::map<Collective, std::vector<Rule>>;

Choice choose(const Rules& rules, Collective collective, const Demand& demand);

/// A site's rule: what runs in place of the default, on exactly `ranks` ranks.
struct Departure {
  Collective collective = Collective::barrier;
  int ranks = 0;
  /// Both count, and are sizes as in Demand.
  Bytes first = 0;
  Bytes last = 0;
  Choice choice;

  bool applies_to(Collective called, const Demand& demand) const {
    return called == collective && demand.ranks == ranks && demand.bytes >= first &&
           demand.bytes <= last;
  }
  bool operator==(const Departure&) const = default;
};

/// The defaults of the library with this version text, such as "Open MPI v4.1.4". A library of
/// neither family gets algorithms that both use at scale.
const Rules& default_rules(std::string_view library);

inline constexpr std::string_view open_mpi = "Open MPI";
inline constexpr std::string_view mpich = "MPICH";
/// One of those two, or empty.
std::string_view library_family(std::string_view library);
/// Not one of its derivatives, which have algorithms and parameters of their own.
inline bool is_mpich_itself(std::string_view library) { return library.starts_with(mpich); }

}  // namespace mpitwin::twin

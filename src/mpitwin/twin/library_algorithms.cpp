#include "mpitwin/twin/library_algorithms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::twin {
namespace {

/// Open MPI cuts a larger one down to this.
constexpr int most_chains = 32;

std::vector<Offer> open_mpi_offers() {
  using enum Collective;
  using enum Algorithm;
  constexpr unsigned segments = Offer::takes_segment;
  constexpr unsigned reorders = Offer::needs_commutative;
  return {{barrier, linear, "linear", 1},
          {barrier, double_ring, "double_ring", 2},
          {barrier, recursive_doubling, "recursive_doubling", 3},
          {barrier, dissemination, "bruck", 4},
          {barrier, binomial, "tree", 6},
          {broadcast, linear, "basic_linear", 1},
          {broadcast, chain, "pipeline", 3, segments},
          {broadcast, chain, "chain", 2, segments | Offer::takes_fanout},
          {broadcast, split_binary, "split_binary_tree", 4, segments},
          {broadcast, binary, "binary_tree", 5, segments},
          {broadcast, binomial_at_once, "binomial", 6, segments},
          {broadcast, knomial, "knomial", 7, segments},
          {broadcast, scatter_doubling, "scatter_allgather", 8},
          {broadcast, scatter_ring, "scatter_allgather_ring", 9},
          {reduce, linear, "linear", 1},
          {reduce, chain, "pipeline", 3, segments | reorders},
          {reduce, chain, "chain", 2, segments | Offer::takes_fanout | reorders},
          {reduce, binary, "binary", 4, segments | reorders},
          {reduce, binomial, "binomial", 5, segments | reorders},
          {reduce, in_order_binary, "in_order_binary in_order", 6, segments},
          {reduce, rabenseifner, "rabenseifner", 7},
          {allreduce, linear, "basic_linear", 1},
          {allreduce, nonoverlapping, "nonoverlapping", 2},
          {allreduce, recursive_doubling, "recursive_doubling", 3},
          {allreduce, ring, "ring", 4, reorders},
          {allreduce, ring, "segmented_ring", 5, segments | Offer::needs_segment | reorders},
          {allreduce, rabenseifner, "rabenseifner", 6},
          {allgather, nonoverlapping, "linear", 1},
          {allgather, bruck, "bruck", 2},
          {allgather, recursive_doubling, "recursive_doubling", 3},
          {allgather, ring, "ring", 4},
          {allgather, neighbour_exchange, "neighbor", 5},
          {alltoall, linear, "linear", 1},
          {alltoall, pairwise, "pairwise", 2},
          {alltoall, bruck, "modified_bruck", 3},
          // A rule cannot limit its requests, so it posts all at once.
          {alltoall, linear, "linear_sync", 4},
          {reduce_scatter, nonoverlapping, "non_overlapping", 1},
          {reduce_scatter, recursive_halving, "recursive_halving", 2, reorders},
          {reduce_scatter, ring, "ring", 3, reorders},
          {reduce_scatter, butterfly, "butterfly", 4},
          {gather, linear, "basic_linear", 1},
          {gather, binomial, "binomial", 2},
          {gather, linear_sync, "linear_sync linear_synch", 3},
          {scatter, linear, "basic_linear", 1},
          {scatter, binomial, "binomial", 2},
          {scatter, linear_at_once, "linear_nb", 3}};
}

std::vector<Offer> mpich_offers() {
  using enum Collective;
  using enum Algorithm;
  constexpr unsigned reorders = Offer::needs_commutative;
  return {{barrier, dissemination, "dissemination k_dissemination"},
          {broadcast, binomial, "binomial"},
          {broadcast, scatter_doubling, "scatter_recursive_doubling_allgather"},
          {broadcast, scatter_ring, "scatter_ring_allgather"},
          {reduce, binomial, "binomial"},
          {reduce, rabenseifner, "reduce_scatter_gather", 0, reorders},
          {allreduce, recursive_doubling, "recursive_doubling"},
          {allreduce, rabenseifner, "reduce_scatter_allgather", 0, reorders},
          {allgather, recursive_doubling, "recursive_doubling"},
          {allgather, bruck, "brucks"},
          {allgather, ring, "ring"},
          {alltoall, bruck, "brucks"},
          {alltoall, throttled, "scattered"},
          {alltoall, pairwise, "pairwise"},
          {reduce_scatter, recursive_halving, "recursive_halving", 0, reorders},
          {reduce_scatter, pairwise, "pairwise", 0, reorders},
          {gather, binomial, "binomial"},
          {scatter, binomial, "binomial"}};
}

bool takes_parameters_of(const Offer& offer, const Choice& choice) {
  return !choice.through_leaders && (choice.fanout == 1 || offer.has(Offer::takes_fanout)) &&
         (choice.segment > 0 ? offer.has(Offer::takes_segment) : !offer.has(Offer::needs_segment));
}

const Offer* offer_called(std::string_view family, Collective collective, std::string_view name) {
  for (const Offer& offer : offers_of(family)) {
    if (offer.collective == collective && std::ranges::count(words_of(offer.names), name) > 0)
      return &offer;
  }
  return nullptr;
}

/// A size with its unit, in lower case.
std::optional<Bytes> segment_in(std::string_view part) {
  for (const auto& [unit, bytes] : {std::pair("kib", KiB), {"mib", MiB}, {"b", 1}}) {
    if (!part.ends_with(unit)) continue;
    part.remove_suffix(std::string_view(unit).size());
    const auto count = parse_count(part, static_cast<int>(limits::message_bytes / bytes));
    return count ? std::optional(static_cast<Bytes>(*count) * bytes) : std::nullopt;
  }
  return std::nullopt;
}

/// Takes the parameters off the end of `word`.
Choice take_parameters(std::string& word) {
  Choice choice;
  for (std::size_t end = 0; (end = word.rfind('_')) != std::string::npos; word.resize(end)) {
    const std::string_view part = std::string_view(word).substr(end + 1);
    const auto chains =
        part.starts_with('x') ? parse_count(part.substr(1), most_chains) : std::nullopt;
    if (const auto segment = segment_in(part)) {
      choice.segment = *segment;
    } else if (chains) {
      choice.fanout = *chains;
    } else if (part == "leaders") {
      choice.through_leaders = true;
    } else if (part != "ompi" && part != "mpich") {
      break;
    }
  }
  return choice;
}

std::optional<Algorithm> algorithm_called(std::string_view family, Collective collective,
                                          std::string_view name) {
  if (const Offer* const own = offer_called(family, collective, name)) return own->algorithm;
  for (const Algorithm ours : algorithms_of(collective)) {
    if (describe({ours}) == name) return ours;
  }
  for (const std::string_view other : {open_mpi, mpich}) {
    if (const Offer* const theirs = offer_called(other, collective, name)) return theirs->algorithm;
  }
  return std::nullopt;
}

}  // namespace

std::span<const Offer> offers_of(std::string_view family) {
  static const std::vector<Offer> of_open_mpi = open_mpi_offers();
  static const std::vector<Offer> of_mpich = mpich_offers();
  if (family == open_mpi) return of_open_mpi;
  return family == mpich ? of_mpich : std::span<const Offer>();
}

const Offer* offer_for(std::string_view family, Collective collective, const Choice& choice) {
  for (const Offer& offer : offers_of(family)) {
    if (offer.collective == collective && offer.algorithm == choice.algorithm &&
        takes_parameters_of(offer, choice))
      return &offer;
  }
  return nullptr;
}

std::string_view family_named_in(std::string_view word) {
  const std::string text = lower_case(word);
  return text.ends_with("_ompi") ? open_mpi : text.ends_with("_mpich") ? mpich : "";
}

std::optional<NamedAlgorithm> algorithm_named(std::string_view library, Collective collective,
                                              std::string_view word) {
  const std::string_view family = library_family(library);
  const std::string_view named = family_named_in(word);
  std::string name = lower_case(word);
  std::ranges::replace(name, '-', '_');
  Choice choice = take_parameters(name);
  const auto algorithm = algorithm_called(named.empty() ? family : named, collective, name);
  if (!algorithm) return std::nullopt;
  choice.algorithm = *algorithm;
  if ((choice.segment > 0 || choice.fanout > 1) &&
      offer_for(open_mpi, collective, {*algorithm, false, choice.segment, choice.fanout}) ==
          nullptr)
    return std::nullopt;

  const Offer* const own = offer_called(family, collective, name);
  const bool suits =
      own != nullptr && own->algorithm == *algorithm && takes_parameters_of(*own, choice);
  return NamedAlgorithm{choice, suits ? own : offer_for(family, collective, choice)};
}

std::string word_for(const Choice& choice) {
  std::string word = describe({choice.algorithm});
  if (choice.fanout > 1) word += fmt::format("_x{}", choice.fanout);
  if (const Bytes segment = choice.segment; segment > 0) {
    word += segment % MiB == 0   ? fmt::format("_{}MiB", segment / MiB)
            : segment % KiB == 0 ? fmt::format("_{}KiB", segment / KiB)
                                 : fmt::format("_{}B", segment);
  }
  return choice.through_leaders ? word + "_leaders" : word;
}

std::optional<NamedCall> call_named(std::string_view library, std::string_view variant) {
  const std::size_t plus = variant.find('+');
  const std::optional<Collective> collective = collective_named(variant.substr(0, plus));
  if (!collective) return std::nullopt;
  if (plus == std::string_view::npos) return NamedCall{*collective};
  const auto named = algorithm_named(library, *collective, variant.substr(plus + 1));
  return named ? std::optional(NamedCall{*collective, named->choice}) : std::nullopt;
}

}  // namespace mpitwin::twin

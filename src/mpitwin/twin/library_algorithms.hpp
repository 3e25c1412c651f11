#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mpitwin/twin/collective_rules.hpp"

/// The algorithms that a user can ask a library for, and their names.
namespace mpitwin::twin {

/// One algorithm of Open MPI 4.1 and 5.0, or of MPICH 4.
struct Offer {
  enum Traits : unsigned {
    takes_segment = 1,
    needs_segment = 2,
    takes_fanout = 4,
    /// It gives a wrong result, or stops the job, if the operation does not commute.
    needs_commutative = 8
  };

  Collective collective;
  Algorithm algorithm;
  /// The library's own name, and then other spellings, between spaces.
  std::string_view names;
  /// In Open MPI's rules and parameters.
  int number = 0;
  unsigned traits = 0;

  std::string_view name() const { return names.substr(0, names.find(' ')); }
  bool has(Traits trait) const { return (traits & trait) != 0; }
};

/// `family` is as `library_family` gives it.
std::span<const Offer> offers_of(std::string_view family);
/// Null if the library cannot be asked for that.
const Offer* offer_for(std::string_view family, Collective collective, const Choice& choice);

struct NamedAlgorithm {
  Choice choice;
  /// Null if the library cannot be asked for it.
  const Offer* offer = nullptr;
};

/// Reads what `word_for` writes, and a library's own names. Those of `library`, a version text,
/// come first, unless `word` ends in `_ompi` or `_mpich`.
std::optional<NamedAlgorithm> algorithm_named(std::string_view library, Collective collective,
                                              std::string_view word);
/// "ring", "chain_8KiB", "chain_x4_8KiB", "ring_leaders"
std::string word_for(const Choice& choice);
/// The family that the end of such a word names, or nothing.
std::string_view family_named_in(std::string_view word);

/// What a series' variant, such as "allreduce" or "allreduce+ring", says of a library's call.
struct NamedCall {
  Collective collective;
  /// Empty where the library chose.
  std::optional<Choice> forced;
};
std::optional<NamedCall> call_named(std::string_view library, std::string_view variant);

struct Twin;
struct LearntCollective;
/// What was measured of just that call; null if nothing was.
const LearntCollective* learnt_of(const Twin& twin, const NamedCall& call);

}  // namespace mpitwin::twin

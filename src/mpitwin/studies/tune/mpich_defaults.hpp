#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace mpitwin::tune {

/// A tree of MPICH's selection file: an algorithm, or conditions of which the first that holds
/// decides.
struct Selection {
  /// Such as "intra_ring"; empty if there are branches.
  std::string algorithm;
  std::vector<std::string> conditions;
  std::vector<Selection> branches;

  Selection() = default;
  Selection(const char* name) : algorithm(name) {}             // NOLINT(*-explicit-*)
  Selection(std::string name) : algorithm(std::move(name)) {}  // NOLINT(*-explicit-*)

  Selection& add(std::string condition, Selection then) {
    conditions.push_back(std::move(condition));
    branches.push_back(std::move(then));
    return *this;
  }
};

/// The second branch asks the opposite of `condition`.
Selection either(const std::string& condition, Selection then, Selection otherwise);

/// For a communicator of one group, and for one between two groups.
struct SelectionsByKind {
  Selection intra;
  Selection inter;
};

/// What MPICH 4 runs, by its name for each collective. `library` is a version text.
std::map<std::string, SelectionsByKind> mpich_defaults(const std::string& library);

/// Without its version, MPICH's own name for its barrier is not known.
bool names_mpich_version(const std::string& library);

}  // namespace mpitwin::tune

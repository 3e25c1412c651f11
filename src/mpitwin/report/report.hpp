#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/compare/compare.hpp"
#include "mpitwin/results/result.hpp"

namespace mpitwin::report {

struct NamedResult {
  std::string name;
  results::Result result;
};

/// What a report tells of. Every part is optional.
struct Contents {
  std::string title = "mpitwin report";
  std::optional<compare::Comparison> comparison;
  std::vector<NamedResult> results;
  /// A twin or any topology file: its hierarchy and fitted levels are drawn.
  std::string platform;
  /// Directories that `mpitwin sweep` wrote, or their CSV files.
  std::vector<std::string> sweeps;
  /// Runs that lie behind the rest, of which only the provenance and the warnings are told.
  std::vector<NamedResult> sources;
};

/// One self-contained page, with the conclusion first. Throws InputError.
std::string to_html(const Contents& contents);

}  // namespace mpitwin::report

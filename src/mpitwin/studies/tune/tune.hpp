#pragma once

#include <optional>
#include <string>

#include "mpitwin/results/result.hpp"
#include "mpitwin/studies/tune/confirm.hpp"
#include "mpitwin/studies/tune/request.hpp"
#include "mpitwin/twin/collective_rules.hpp"

namespace mpitwin::tune {

struct Tuning {
  /// The version text of the library that the rules are for.
  std::string library;
  std::vector<twin::Departure> rules;
  /// What that library loads.
  std::string file;
  /// Tables of the algorithms and the rules, and notes.
  results::Result findings;
};

/// `library` is as the user named it; if empty, it is the twin's. `cluster` gives the edits of the
/// twin and, unless its back end is `sim`, where to confirm. Throws InputError and RunError.
Tuning run(const Request& request, const std::string& library, const Cluster& cluster);

}  // namespace mpitwin::tune

#pragma once

#include <string>
#include <vector>

#include "mpitwin/base/tabular.hpp"
#include "mpitwin/results/tuning_rows.hpp"

namespace mpitwin::results {

/// For people, under a heading row; empty without rules.
std::vector<Row> rules_listing(const Result& tuning);
/// How many cells gain, and which gains most.
std::string tuning_headline(const Result& tuning);
/// A line for each algorithm at each size.
std::string tuning_csv(const Result& tuning);

}  // namespace mpitwin::results

#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/results/result.hpp"

/// Which runs are launches of one series.
namespace mpitwin::importers {

/// What a log says of a run beside its key: for each subject, such as "datatype", a label, such as
/// "mpi_float". The tool's default has an empty label, and what the log does not say has no entry.
using Stated = std::map<std::string, std::string>;

/// The series of one table of one file.
struct Run {
  Location where;
  Stated stated;
  std::vector<results::Series> series;
};

/// Where runs of one thing differ in what is stated, adds their labels to their variants.
void tell_apart(const std::vector<Run*>& runs);

/// Throws InputError, naming both, if two runs of one series disagree. Pairs within a host do, as
/// they share more or less of it, so for them it returns a warning.
std::vector<std::string> check_agreement(const std::vector<Run*>& runs);

/// The runs of one file as series, each run a launch. Throws InputError if they cannot be merged.
std::vector<results::Series> as_launches(std::vector<Run> runs);

}  // namespace mpitwin::importers

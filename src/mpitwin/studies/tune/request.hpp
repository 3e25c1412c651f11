#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mpitwin/scenario/scenario.hpp"
#include "mpitwin/trace/trace.hpp"
#include "mpitwin/twin/collective_rules.hpp"

/// Rules that make a site's MPI library faster; docs/tuning.md gives the method.
namespace mpitwin::tune {

/// By ranks and collective: ascending sizes, as in twin::Demand.
using Calls = std::map<std::pair<int, twin::Collective>, std::vector<Bytes>>;

struct Request {
  /// The twin, the ranks a host and the placement. Its kernels and its rank count do not count.
  scenario::Scenario job;
  Calls calls;
  /// Where those come from, if from a program.
  std::shared_ptr<const trace::Trace> trace;
  std::vector<Bytes> segments;
  std::vector<int> fanouts;

  /// The site's promises: all operations commute, and all ranks of a gather or scatter pass their
  /// send count and type, even where MPI ignores them.
  bool commutative = false;
  bool send_counts = false;

  /// Of a confirmation: the share of a full search that it may spend on close calls, and the
  /// fewest samples of a series.
  double budget = 0;
  int repetitions = 0;
};

/// `settings` are `key=value`, and name the platform. A `trace`, unless its path is empty, gives
/// the ranks and sizes. Throws InputError.
Request read_request(const std::vector<std::string>& settings, const std::vector<int>& ranks,
                     const std::string& trace);

}  // namespace mpitwin::tune

#include "mpitwin/kernels/repetitions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/limits.hpp"

namespace mpitwin::kernels {

std::string Repetitions::shortfall(const std::vector<double>& samples) const {
  if ((rule.minimum == rule.maximum && !is_budgeted) || rule.is_precise(samples)) return {};
  return fmt::format("some medians had not reached a precision of {:g}% when {} ended them",
                     100 * rule.precision,
                     is_budgeted ? "'repetition_budget'" : "'max_repetitions' or 'max_time'");
}

Repetitions read_repetitions(scenario::Keys& keys, const Repetitions& defaults) {
  Repetitions read = defaults;
  stats::StoppingRule& rule = read.rule;
  constexpr int most = limits::repetitions;
  rule.maximum = keys.integer("max_repetitions", rule.maximum, 1, most);
  rule.minimum = keys.integer("min_repetitions", std::min(rule.minimum, rule.maximum), 1, most);
  if (rule.minimum > rule.maximum && keys.has("max_repetitions")) {
    keys.refuse("min_repetitions", "is more than max_repetitions");
  }
  rule.maximum = std::max(rule.maximum, rule.minimum);
  rule.precision = keys.number("precision", rule.precision, 1e-6, 1);
  rule.confidence = keys.number("confidence", rule.confidence, 0.5, 0.9999);
  if (const int count = keys.integer("repetitions", 0, 1, most); count > 0) {
    rule.minimum = rule.maximum = count;
    rule.max_time =
        stats::StoppingRule().max_time;  // a kernel's default must not cut a count short
  }
  rule.max_time = keys.seconds("max_time", rule.max_time);
  read.warm_up = keys.integer("warm_up", read.warm_up, 0, most);
  return read;
}

}  // namespace mpitwin::kernels

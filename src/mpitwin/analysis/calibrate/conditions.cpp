#include "mpitwin/analysis/calibrate/conditions.hpp"

#include <fmt/core.h>

#include <optional>
#include <set>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::calibrate {
namespace {

/// Nothing for a series that is neither a ping-pong nor a stream.
std::optional<std::string> conditions_of(const results::Key& key) {
  if (key.kernel == kernel_name::ping_pong) return key.variant;
  if (key.kernel != kernel_name::bandwidth) return std::nullopt;
  const std::size_t plus = key.variant.find('+');
  return plus == std::string::npos ? "" : key.variant.substr(plus + 1);
}

std::string conditions_to_fit(const std::vector<Input>& inputs) {
  std::string first;
  for (const Input& input : inputs) {
    for (const results::Series& series : input.result.series) {
      if (series.key.metric != metric::one_way_time) continue;
      const std::string conditions = conditions_of(series.key).value_or("");
      if (conditions.empty()) return {};
      if (first.empty()) first = conditions;
    }
  }
  return first;
}

}  // namespace

std::vector<Input> under_like_conditions(std::vector<Input> inputs,
                                         std::vector<std::string>& notes) {
  const std::string chosen = conditions_to_fit(inputs);
  if (!chosen.empty()) {
    notes.push_back(fmt::format(
        "no plain MPI ping-pong was measured, so the twin's messages are those of {}", chosen));
  }
  for (Input& input : inputs) {
    std::set<std::string> others;
    std::erase_if(input.result.series, [&](const results::Series& series) {
      const std::string conditions = conditions_of(series.key).value_or(chosen);
      if (conditions != chosen) others.insert(conditions.empty() ? "plain MPI" : conditions);
      return conditions != chosen;
    });
    for (results::Series& series : input.result.series) {
      std::string& variant = series.key.variant;
      if (!conditions_of(series.key)) continue;
      variant.resize(series.key.kernel == kernel_name::ping_pong
                         ? 0
                         : std::min(variant.find('+'), variant.size()));
    }
    if (others.empty()) continue;
    notes.push_back(fmt::format("{}: the runs with {} are left out; calibrate them on their own",
                                input.file, join({others.begin(), others.end()}, ", ")));
  }
  return inputs;
}

}  // namespace mpitwin::calibrate

#include "mpitwin/model/resize_cost.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::model {
namespace {

std::vector<double> seconds_in_property(const char* name, std::string_view text,
                                        std::size_t count) {
  const std::vector<std::string_view> words = words_of(text);
  std::vector<double> seconds;
  for (const std::string_view word : words) {
    if (const double value = parse_number(word).value_or(-1); value >= 0) seconds.push_back(value);
  }
  if (words.size() != count || seconds.size() != count) {
    throw InputError(fmt::format(
        "the platform's property {} is '{}'; it must hold {} number{} of seconds, not negative",
        name, text, count, count == 1 ? "" : "s"));
  }
  return seconds;
}

}  // namespace

GrowthCost fit_growth_cost(const std::map<int, double>& seconds) {
  const auto count = static_cast<double>(seconds.size());
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  for (const auto& [added, time] : seconds) {
    const double processes = added;
    x += processes;
    y += time;
    xx += processes * processes;
    xy += processes * time;
  }
  const double slope = count > 1 ? std::max(0.0, (count * xy - x * y) / (count * xx - x * x)) : 0;
  const double fixed = (y - slope * x) / count;
  return fixed >= 0 ? GrowthCost{fixed, slope} : GrowthCost{0, xy / xx};
}

std::string describe(const SpawnCost& cost) {
  return fmt::format("{}, and {} a process", format_seconds(cost.spawn.fixed + cost.merge.fixed),
                     format_seconds(cost.spawn.per_process + cost.merge.per_process));
}

std::string to_property(const SpawnCost& cost) {
  return fmt::format("{:.6g} {:.6g} {:.6g} {:.6g}", cost.spawn.fixed, cost.spawn.per_process,
                     cost.merge.fixed, cost.merge.per_process);
}

SpawnCost parse_spawn_cost(std::string_view text) {
  const std::vector<double> seconds = seconds_in_property(spawn_cost_property, text, 4);
  return {.spawn = {seconds[0], seconds[1]}, .merge = {seconds[2], seconds[3]}};
}

double parse_cell_time(std::string_view text) {
  return seconds_in_property(cell_time_property, text, 1).front();
}

std::optional<double> break_even(double cost, double before, double after) {
  if (after >= before) return std::nullopt;
  return std::ceil(cost / (before - after));
}

}  // namespace mpitwin::model

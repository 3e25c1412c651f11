#include "mpitwin/model/resize_cost.hpp"

#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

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

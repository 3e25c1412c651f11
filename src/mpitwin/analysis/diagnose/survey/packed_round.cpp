#include "mpitwin/analysis/diagnose/survey/packed_round.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mpitwin::diagnose {
namespace {

constexpr std::size_t rank_digits = 4;
constexpr std::size_t time_digits = 3;
constexpr int time_codes = 1 << (6 * time_digits);
constexpr double steps_per_decade = 20'000;

void append_digits(std::string& text, int value, std::size_t digits) {
  for (std::size_t place = digits; place-- > 0;) {
    const int symbol = '0' + ((value >> (6 * place)) & 63);
    text += static_cast<char>(symbol < '\\' ? symbol : symbol + 1);
  }
}

bool has_digits(const std::string& text, std::size_t count) {
  const auto is_digit = [](char symbol) {
    return symbol >= '0' && symbol <= 'p' && symbol != '\\';
  };
  return text.size() == count && std::ranges::all_of(text, is_digit);
}

int number_at(const std::string& text, std::size_t position, std::size_t digits) {
  int value = 0;
  for (std::size_t i = position * digits; i < (position + 1) * digits; ++i)
    value = 64 * value + text[i] - (text[i] > '\\' ? '1' : '0');
  return value;
}

void append_time(std::string& text, float seconds) {
  const double steps = steps_per_decade * std::log10(std::max(seconds * 1e9, 1.0));
  append_digits(text, std::min(static_cast<int>(std::lround(steps)), time_codes - 1), time_digits);
}

float time_at(const std::string& text, std::size_t position) {
  constexpr auto step = static_cast<float>(std::numbers::ln10 / steps_per_decade);
  return 1e-9F * std::exp(step * static_cast<float>(number_at(text, position, time_digits)));
}

}  // namespace

PackedRound pack(const Round& round) {
  PackedRound packed;
  for (const auto [first, second] : round.ranks) {
    append_digits(packed.ranks, first, rank_digits);
    append_digits(packed.ranks, second, rank_digits);
  }
  for (const auto& of_size : round.timings) {
    for (const Timing timing : of_size) {
      append_time(packed.medians, timing.median);
      append_time(packed.tails, timing.tail);
    }
  }
  return packed;
}

std::optional<Round> unpack(const PackedRound& packed, std::size_t sizes, int ranks) {
  const std::size_t pairs = packed.ranks.size() / (2 * rank_digits);
  if (pairs == 0 || !has_digits(packed.ranks, 2 * pairs * rank_digits) ||
      !has_digits(packed.medians, sizes * pairs * time_digits) ||
      !has_digits(packed.tails, sizes * pairs * time_digits))
    return std::nullopt;

  Round round{std::vector<Meeting>(pairs), {sizes, std::vector<Timing>(pairs)}};
  for (std::size_t i = 0; i < pairs; ++i) {
    const Meeting pair{number_at(packed.ranks, 2 * i, rank_digits),
                       number_at(packed.ranks, 2 * i + 1, rank_digits)};
    if (pair.first >= pair.second || pair.second >= ranks) return std::nullopt;
    round.ranks[i] = pair;
    for (std::size_t size = 0; size < sizes; ++size) {
      round.timings[size][i] = {time_at(packed.medians, size * pairs + i),
                                time_at(packed.tails, size * pairs + i)};
    }
  }
  return round;
}

}  // namespace mpitwin::diagnose

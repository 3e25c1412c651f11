#include "mpitwin/topology/simgrid/values.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"

namespace mpitwin::topology {
namespace {

/// A unit is `multiplier / divisor` base units; two numbers, so that both are exact.
struct Scale {
  std::string name;
  double multiplier = 1;
  double divisor = 1;
};

/// Ascending within each family, and the decimal families first.
std::vector<Scale> make_scales(Quantity quantity) {
  if (quantity == Quantity::latency) {
    return {{"ps", 1, 1e12}, {"ns", 1, 1e9}, {"us", 1, 1e6}, {"ms", 1, 1e3}, {"s"},
            {"m", 60},       {"h", 3600},    {"d", 86400},   {"w", 604800}};
  }
  std::vector<Scale> scales;
  const auto add_family = [&](std::string_view prefixes, double step, const Scale& unit) {
    scales.push_back(unit);
    for (const std::string_view prefix : words_of(prefixes))
      scales.push_back(
          {std::string(prefix) + unit.name, scales.back().multiplier * step, unit.divisor});
  };
  if (quantity == Quantity::speed) {
    add_family("k M G T P E", 1000, {"f"});
    add_family("kilo mega giga tera peta exa", 1000, {"flops"});
    return scales;
  }
  add_family("k M G T P E", 1000, {"bps", 1, 8});
  add_family("k M G T P E", 1000, {"Bps"});
  add_family("Ki Mi Gi Ti Pi Ei", 1024, {"bps", 1, 8});
  add_family("Ki Mi Gi Ti Pi Ei", 1024, {"Bps"});
  return scales;
}

const std::vector<Scale>& scales_of(Quantity quantity) {
  static const std::array all{make_scales(Quantity::bandwidth), make_scales(Quantity::latency),
                              make_scales(Quantity::speed)};
  return all.at(static_cast<std::size_t>(quantity));
}

/// In the largest of the five everyday units that `value` reaches, if that loses nothing.
std::string measure_text(double value, Quantity quantity, std::string_view base_unit) {
  for (std::size_t choice = 5; choice-- > 0;) {
    const Scale& scale = scales_of(quantity)[choice];
    const double scaled = value * scale.divisor / scale.multiplier;
    if (scaled < 1) continue;
    std::string text = fmt::format("{:.12g}{}", scaled, scale.name);
    if (parse_measure(text, quantity).value_or(Measure{}).value == value) return text;
    break;
  }
  return fmt::format("{}{}", value, base_unit);
}

}  // namespace

std::optional<Measure> parse_measure(std::string_view text, Quantity quantity) {
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const auto number = parse_number(text.substr(0, digits));
  if (!number) return std::nullopt;
  if (digits == text.size()) return Measure{*number, false};
  for (const Scale& scale : scales_of(quantity)) {
    const double value = *number * scale.multiplier / scale.divisor;
    if (scale.name == text.substr(digits) && std::isfinite(value)) return Measure{value, true};
  }
  return std::nullopt;
}

std::string bandwidth_text(double bytes_per_second) {
  return measure_text(bytes_per_second, Quantity::bandwidth, "Bps");
}
std::string latency_text(double seconds) { return measure_text(seconds, Quantity::latency, "s"); }
std::string speed_text(double flops) { return measure_text(flops, Quantity::speed, "f"); }

std::string policy_name(Sharing sharing) {
  if (sharing == Sharing::split_duplex) return "SPLITDUPLEX";
  return sharing == Sharing::shared ? "SHARED" : "FATPIPE";
}

}  // namespace mpitwin::topology

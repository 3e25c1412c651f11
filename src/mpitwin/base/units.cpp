#include "mpitwin/base/units.hpp"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>

#include "mpitwin/base/text.hpp"

namespace mpitwin {
namespace {

struct Unit {
  std::string_view name;
  double scale;
};
using Units = std::initializer_list<Unit>;

std::optional<double> parse_scaled(std::string_view text, Units units) {
  const std::string lower = lower_case(trim(text));
  const std::string_view whole = lower;
  const std::size_t digits = whole.find_last_of("0123456789.") + 1;
  const auto number = parse_number(whole.substr(0, digits));
  if (!number || *number < 0) return std::nullopt;
  for (const Unit& unit : units) {
    // Dividing by an exact million gives the double nearest to 5us; multiplying by 1e-6 does not.
    const double value =
        unit.scale < 1 ? *number / std::round(1 / unit.scale) : *number * unit.scale;
    if (unit.name == trim(whole.substr(digits)) && std::isfinite(value)) return value;
  }
  return std::nullopt;
}

/// `value` to three digits, in the largest of the ascending `units` that it reaches.
std::string format_scaled(double value, Units units) {
  Unit best = *units.begin();
  for (const Unit& unit : units) {
    if (std::abs(value) >= 0.9995 * unit.scale) best = unit;
  }
  const double scaled = value / best.scale;
  if (std::abs(scaled) >= 999.5) return fmt::format("{:.0f} {}", scaled, best.name);
  return fmt::format("{:.3g} {}", scaled, best.name);
}

}  // namespace

std::optional<Bytes> parse_bytes(std::string_view text) {
  const auto bytes = parse_scaled(text, {{"", 1},
                                         {"b", 1},
                                         {"kb", 1e3},
                                         {"mb", 1e6},
                                         {"gb", 1e9},
                                         {"tb", 1e12},
                                         {"kib", 0x1p10},
                                         {"mib", 0x1p20},
                                         {"gib", 0x1p30},
                                         {"tib", 0x1p40}});
  if (!bytes || *bytes > 0x1p53 || std::abs(*bytes - std::round(*bytes)) > 1e-3)
    return std::nullopt;
  return static_cast<Bytes>(std::round(*bytes));
}

std::optional<double> parse_seconds(std::string_view text) {
  return parse_scaled(text, {{"ps", 1e-12},
                             {"ns", 1e-9},
                             {"us", 1e-6},
                             {"µs", 1e-6},
                             {"ms", 1e-3},
                             {"s", 1},
                             {"min", 60},
                             {"h", 3600}});
}

std::optional<double> parse_rate(std::string_view text) {
  text = trim(text);
  for (const Unit& unit :
       Units{{"bit/s", 0.125}, {"bps", 0.125}, {"b/s", 0.125}, {"Bps", 1}, {"B/s", 1}}) {
    if (!text.ends_with(unit.name)) continue;
    const auto rate =
        parse_scaled(text.substr(0, text.size() - unit.name.size()), {{"", 1},
                                                                      {"k", 1e3},
                                                                      {"m", 1e6},
                                                                      {"g", 1e9},
                                                                      {"t", 1e12},
                                                                      {"ki", 0x1p10},
                                                                      {"mi", 0x1p20},
                                                                      {"gi", 0x1p30},
                                                                      {"ti", 0x1p40}});
    if (rate) return *rate * unit.scale;
  }
  return std::nullopt;
}

std::string format_bytes(Bytes bytes) {
  // Message sizes must stay distinguishable, so only round numbers and large amounts get a prefix.
  if (bytes % KiB != 0 && bytes < 64 * MiB) return fmt::format("{} B", bytes);
  if (bytes % MiB != 0 && bytes < 64 * MiB) return fmt::format("{} KiB", bytes / KiB);
  return format_scaled(static_cast<double>(bytes),
                       {{"B", 1}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}});
}

std::string format_seconds(double seconds) {
  if (std::abs(seconds) < 1e-15) return "0 s";  // what rounding leaves of a difference
  return format_scaled(seconds, {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}});
}

std::string format_rate(double bytes_per_second) {
  return format_scaled(bytes_per_second,
                       {{"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}});
}

}  // namespace mpitwin

#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Text that fits its place. Widths are in pixels at the figures' font size.
namespace mpitwin::report {

inline constexpr double font_size = 12;

/// At least the width in any usual sans-serif font.
double text_width(std::string_view text);
double widest(const std::vector<std::string>& texts);

/// `text`, less its middle if it is too wide: names differ most at their ends.
std::string shortened(std::string_view text, double pixels);

/// Each of `names` within `pixels`, such that different names stay different.
std::vector<std::string> told_apart(const std::vector<std::string>& names, double pixels);

/// All of `text`, broken after spaces where it has any.
std::vector<std::string> wrapped(std::string_view text, double pixels);

/// `text` with its times as figures write them: "7 µs" for a terminal's "7 us".
std::string with_micro_signs(std::string text);

}  // namespace mpitwin::report

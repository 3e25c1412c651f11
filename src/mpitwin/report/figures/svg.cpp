#include "mpitwin/report/figures/svg.hpp"

#include <fmt/core.h>

namespace mpitwin::report::svg {
namespace {

constexpr double character_width = 6.6;

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(c));
    } else {
      const bool is_control = static_cast<unsigned char>(c) < ' ' && c != '\n';  // illegal in XML
      safe += is_control ? ' ' : c;
    }
  }
  return safe;
}

std::string document(double width, double height, std::string_view title, std::string_view body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" role="img" aria-label="{2}" )"
      R"(font-family="Helvetica,Arial,sans-serif" font-size="12" fill="#222">)"
      R"(<rect width="100%" height="100%" fill="#fff"/>{3}{4}</svg>)"
      "\n",
      width, height, escaped(title),
      text(8, 18, fitted(title, (width - 16) / 1.03), R"(font-size="13" font-weight="bold")"),
      body);
}

std::string text(double x, double y, std::string_view content, std::string_view attributes) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes,
                     escaped(content));
}

double width_of(std::string_view content) {
  double width = 0;
  for (const char c : content) width += continues_character(c) ? 0 : character_width;
  return width;
}

std::string fitted(std::string_view content, double pixels) {
  if (width_of(content) <= pixels) return std::string(content);
  std::string start;
  for (const char c : content) {
    if (!continues_character(c) && (pixels -= character_width) < character_width) break;
    start += c;
  }
  return start + "…";
}

}  // namespace mpitwin::report::svg

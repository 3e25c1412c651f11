#include "mpitwin/report/figures/svg.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/labels.hpp"

namespace mpitwin::report::svg {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : only_utf8(text)) {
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
  constexpr double bold_letters = 1.2;
  const Paragraph heading(title, (width - 16) / bold_letters);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" role="img" aria-label="{2}" )"
      R"(font-family="Helvetica,Arial,sans-serif" font-size="{3}" fill="#222">)"
      R"svg(<rect width="{0:.0f}" height="{1:.0f}" fill="#fff"/>{4}<g transform="translate(0 {5})">{6}</g></svg>)svg"
      "\n",
      width, height + heading.extra_height(), escaped(title), font_size,
      heading.at(8, 18, R"(font-weight="bold")"), heading.extra_height(), body);
}

std::string text(double x, double y, std::string_view content, std::string_view attributes) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes,
                     escaped(content));
}

Paragraph::Paragraph(std::string_view content, double pixels) : lines(wrapped(content, pixels)) {}

double Paragraph::extra_height() const { return line_height * std::max(0, count_of(lines) - 1); }

std::string Paragraph::at(double x, double y, std::string_view attributes) const {
  if (lines.size() < 2) return lines.empty() ? "" : text(x, y, lines.front(), attributes);
  std::string markup = fmt::format("<text {}>", attributes);
  for (const std::string& line : lines) {
    markup += fmt::format(R"(<tspan x="{:.1f}" y="{:.1f}">{}</tspan>)", x, y, escaped(line));
    y += line_height;
  }
  return markup + "</text>";
}

}  // namespace mpitwin::report::svg

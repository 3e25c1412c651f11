#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The few SVG elements that all figures share.
namespace mpitwin::report::svg {

/// Safe as text and as an attribute's value, in HTML and XML.
std::string escaped(std::string_view text);

/// On white, in one font. `body` starts 32 pixels down; a title of several lines moves it further.
std::string document(double width, double height, std::string_view title, std::string_view body);

/// `attributes` is markup; `content` is text.
std::string text(double x, double y, std::string_view content, std::string_view attributes = "");

/// Text in as many lines as it needs.
struct Paragraph {
  static constexpr double line_height = 16;

  Paragraph(std::string_view content, double pixels);
  /// Beyond that of one line.
  double extra_height() const;
  /// `y` is the first line's.
  std::string at(double x, double y, std::string_view attributes = "") const;

  std::vector<std::string> lines;
};

}  // namespace mpitwin::report::svg

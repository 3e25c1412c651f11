#pragma once

#include <string>
#include <string_view>

/// The few SVG elements that all figures share.
namespace mpitwin::report::svg {

/// Safe as text and as an attribute's value, in HTML and XML.
std::string escaped(std::string_view text);

/// On white, in one font.
std::string document(double width, double height, std::string_view title, std::string_view body);

/// `attributes` is markup; `content` is text.
std::string text(double x, double y, std::string_view content, std::string_view attributes = "");

/// A generous estimate in pixels.
double width_of(std::string_view content);
/// `content`, with its end cut off if it is wider than `pixels`.
std::string fitted(std::string_view content, double pixels);

}  // namespace mpitwin::report::svg

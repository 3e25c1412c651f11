#pragma once

#include <optional>
#include <string>
#include <vector>

namespace mpitwin::report {

struct Axis {
  std::string label;
  /// "s", "B" and "B/s" put prefixed units on the ticks. "%" takes fractions, "x" factors. "" and
  /// "1" are plain.
  std::string unit;
  /// Values that are not positive cannot be shown on it, and are left out.
  bool logarithmic = false;
  /// If given, the values 0, 1, 2... stand for these names.
  std::vector<std::string> categories;
  /// A linear axis reaches at least this far; for a value axis, usually 0.
  std::optional<double> include;
  /// Where to put ticks, as far as they have room; by default at round values.
  std::vector<double> ticks;
};

struct Point {
  double x = 0;
  double y = 0;
  /// An interval round `y`: a band along a line, a bar on a dot.
  std::optional<double> low;
  std::optional<double> high;
  /// Ringed; `Chart::marked_means` says why.
  bool marked = false;
  /// Shown on hover, after the values.
  std::string note;
};

struct Line {
  enum class Style {
    solid,
    dashed,
    /// Not joined.
    dots,
    /// Each `y` lasts until the next `x`, and the area below is tinted: a histogram.
    steps,
    /// Each two points are the top corners of a block: a timeline.
    blocks
  };
  static constexpr int grey = -1;

  /// Unnamed lines stay out of the legend.
  std::string name;
  /// In order of `x`.
  std::vector<Point> points;
  Style style = Style::solid;
  /// A position in the palette, or `grey`; by default the line's own.
  std::optional<int> colour;
  bool has_markers = true;
};

/// A grey line across the chart at `y`; the legend has its label.
struct Rule {
  double y = 0;
  std::string label;
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Line> lines;
  std::vector<Rule> rules;
  std::string marked_means = "extrapolated or assumed";
  int width = 560;
  /// Of the plot alone; the legend adds to it.
  int height = 240;
};

/// A whole SVG document, to save or to put into HTML. It needs no style sheet, its colours suit
/// colour-blind readers, and points show their values on hover.
std::string to_svg(const Chart& chart);

}  // namespace mpitwin::report

#include "mpitwin/report/figures/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mpitwin/base/index.hpp"
#include "mpitwin/report/figures/labels.hpp"
#include "mpitwin/report/figures/scale.hpp"
#include "mpitwin/report/figures/svg.hpp"

namespace mpitwin::report {
namespace {

/// Okabe and Ito's colours, with Tol's wine for the yellow that vanishes on white.
constexpr std::array<std::string_view, 8> palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                  "#e69f00", "#56b4e9", "#000000", "#882255"};
constexpr std::array<std::string_view, 4> marker_shapes{
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-2.7-2.7h5.4v5.4h-5.4z", "m0-3.8l3.6 6.4h-7.2z",
    "m0-4l3.6 4l-3.6 4l-3.6-4z"};

constexpr std::string_view rule_dashes = R"( stroke-dasharray="3 3")";

constexpr double least_margin_left = 78;
constexpr double margin_right = 24;
constexpr double widest_category = 220;
/// Categories that have no room side by side are turned by this angle.
constexpr int slant = 58;
constexpr double slant_sine = 0.85;
constexpr double slant_cosine = 0.53;
constexpr double row_height = svg::Paragraph::line_height;
constexpr double margin_top = 32;
/// More points than this on a line get no visible markers.
constexpr std::size_t most_markers = 40;

std::vector<double> x_values(const Chart& chart) {
  std::vector<double> values;
  for (const Line& line : chart.lines) {
    for (const Point& point : line.points) values.push_back(point.x);
  }
  return values;
}

std::vector<double> y_values(const Chart& chart) {
  std::vector<double> values;
  for (const Line& line : chart.lines) {
    for (const Point& point : line.points) {
      values.insert(values.end(),
                    {point.y, point.low.value_or(point.y), point.high.value_or(point.y)});
    }
  }
  for (const Rule& rule : chart.rules) values.push_back(rule.y);
  return values;
}

/// What stands at the ticks of an axis.
class TickLabels {
 public:
  explicit TickLabels(const Axis& axis)
      : axis_(axis), categories_(told_apart(axis.categories, widest_category)) {}

  std::string operator()(double tick) const {
    return categories_.empty() ? label_on(axis_, tick)
                               : categories_[static_cast<std::size_t>(tick)];
  }
  double widest_name() const { return widest(categories_); }

 private:
  const Axis& axis_;
  std::vector<std::string> categories_;
};

class ChartDrawing {
 public:
  explicit ChartDrawing(const Chart& chart)
      : chart_(chart),
        x_labels_(chart.x),
        y_labels_(chart.y),
        y_title_(chart.y.label, chart.height + 20),
        right_(chart.width - margin_right),
        bottom_(margin_top + chart.height),
        y_(chart.y, y_values(chart), bottom_, margin_top),
        y_ticks_(y_.ticks(chart.y.categories.empty() ? 30 : row_height,
                          [](double) { return row_height; })),
        left_(room_on_the_left()),
        x_(chart.x, x_values(chart), left_, right_) {}

  std::string draw() {
    draw_x_axis();
    draw_y_axis();
    for (const Rule& rule : chart_.rules)
      stroke(fmt::format("M{:.1f} {:.1f}H{}", left_, y_(rule.y), right_), "#666", 1, rule_dashes);
    for (int index = 0; index < count_of(chart_.lines); ++index) draw_line(index);
    draw_legend();
    note_hidden_points();
    return svg::document(chart_.width, next_row_, chart_.title, body_);
  }

 private:
  struct Pen {
    std::string_view colour;
    std::string_view marker;
    std::string_view dashes;
  };

  Pen pen_of(int index) const {
    const Line& line = chart_.lines[at(index)];
    const std::size_t position = at(line.colour.value_or(index));
    return {line.colour == Line::grey ? "#888" : palette[position % palette.size()],
            marker_shapes[(position + position / palette.size()) % marker_shapes.size()],
            line.style == Line::Style::dashed ? R"( stroke-dasharray="6 4")" : ""};
  }

  void stroke(const std::string& path, std::string_view colour, double width,
              std::string_view more = "") {
    body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}"{}/>)", path,
                         colour, width, more);
  }

  void tint(const std::string& path, std::string_view colour, double opacity) {
    body_ += fmt::format(R"(<path d="{}z" fill="{}" opacity="{}"/>)", path, colour, opacity);
  }

  bool is_slanted(double left) const {
    return (x_labels_.widest_name() + 8) * count_of(chart_.x.categories) > right_ - left;
  }

  double room_on_the_left() const {
    const double left = std::max(
        least_margin_left, widest(transformed(y_ticks_, y_labels_)) + y_title_.extra_height() + 28);
    return is_slanted(left) ? std::max(left, slant_cosine * x_labels_.widest_name() + 12) : left;
  }

  void draw_x_axis() {
    const bool slanted = is_slanted(left_);
    const auto extent = [&](double tick) {
      return slanted ? row_height / slant_sine : text_width(x_labels_(tick)) + 8;
    };
    double depth = 17;
    for (const double tick : x_.ticks(chart_.x.categories.empty() ? 62 : 19, extent)) {
      const double x = x_(tick);
      const std::string label = x_labels_(tick);
      if (!slanted && (x + extent(tick) / 2 > chart_.width + 4 || extent(tick) / 2 > x)) continue;
      stroke(fmt::format("M{:.1f} {}V{}", x, margin_top, bottom_ + 4), "#e4e4e4", 1);
      if (slanted) depth = std::max(depth, 18 + slant_sine * text_width(label));
      body_ += svg::text(
          x, bottom_ + 20, label,
          slanted ? fmt::format(R"svg(text-anchor="end" transform="rotate(-{} {:.1f} {})")svg",
                                slant, x, bottom_ + 16)
                  : R"(text-anchor="middle")");
    }
    const svg::Paragraph title(chart_.x.label, right_ - left_);
    body_ +=
        title.at((left_ + right_) / 2, bottom_ + depth + 21, R"(text-anchor="middle" fill="#555")");
    next_row_ = bottom_ + depth + 31 + title.extra_height();
  }

  void draw_y_axis() {
    for (const double tick : y_ticks_) {
      stroke(fmt::format("M{:.1f} {:.1f}H{}", left_ - 4, y_(tick), right_), "#e4e4e4", 1);
      body_ += svg::text(left_ - 7, y_(tick) + 4, y_labels_(tick), R"(text-anchor="end")");
    }
    stroke(fmt::format("M{:.1f} {}V{}H{}", left_, margin_top, bottom_, right_), "#777", 1);
    body_ += y_title_.at(-(margin_top + bottom_) / 2, 14,
                         R"svg(transform="rotate(-90)" text-anchor="middle" fill="#555")svg");
  }

  /// Side by side within a category, dots do not hide each other.
  double dodge_of(int index) const {
    if (chart_.x.categories.empty() || chart_.lines[at(index)].style != Line::Style::dots) return 0;
    const double lines = count_of(chart_.lines);
    return (index - (lines - 1) / 2) * std::min(14.0, 0.6 * (x_(0.5) - x_(-0.5)) / lines);
  }

  void draw_line(int index) {
    const Line& line = chart_.lines[at(index)];
    std::vector<Point> points = line.points;
    hidden_points_ += std::erase_if(
        points, [this](const Point& p) { return !x_.can_show(p.x) || !y_.can_show(p.y); });
    if (points.empty()) return;
    const Pen pen = pen_of(index);
    if (line.style == Line::Style::blocks) return draw_blocks(line, points, pen);
    const bool is_joined = line.style != Line::Style::dots && points.size() > 1;
    if (is_joined) join_points(points, line.style == Line::Style::steps, pen);
    if (is_joined && line.style == Line::Style::steps) return cover_bars(line, points);
    const bool shows_markers = !is_joined || (line.has_markers && points.size() <= most_markers);
    // The unseen stroke makes a marker easier to hit.
    body_ += fmt::format(
        R"(<g fill="{0}" fill-opacity="{1:d}" stroke="{0}" stroke-opacity="0" stroke-width="8">)",
        pen.colour, shows_markers);
    for (const Point& point : points) {
      const double x = x_(point.x) + dodge_of(index);
      if (!is_joined && point.low && point.high) {
        const std::string bar = fmt::format("M{:.1f} {:.1f}h6m-3 0V{:.1f}m-3 0h6", x - 3,
                                            y_(*point.low), y_(*point.high));
        stroke(bar, pen.colour, 1.4, R"( stroke-opacity="1")");
        add_hover(bar, hover_text(line, point));
      }
      if (point.marked) ring(x, y_(point.y));
      add_hover(fmt::format("M{:.1f} {:.1f}{}", x, y_(point.y), pen.marker),
                hover_text(line, point));
    }
    body_ += "</g>";
  }

  void add_hover(const std::string& path, const std::string& text) {
    body_ += fmt::format(R"(<path d="{}"><title>{}</title></path>)", path, svg::escaped(text));
  }

  std::string bar_of(const Point& start, const Point& end) const {
    return fmt::format("M{0:.1f} {1}V{2:.1f}H{3:.1f}V{1}z", x_(start.x), bottom_, y_(start.y),
                       x_(end.x));
  }

  void cover_bars(const Line& line, const std::vector<Point>& edges) {
    body_ += R"(<g fill-opacity="0">)";
    for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
      if (edges[i].y == 0) continue;
      add_hover(bar_of(edges[i], edges[i + 1]),
                hover_text(line, edges[i], " to " + label_on(chart_.x, edges[i + 1].x)));
    }
    body_ += "</g>";
  }

  void draw_blocks(const Line& line, const std::vector<Point>& corners, const Pen& pen) {
    body_ += fmt::format(R"(<g fill="{0}" fill-opacity="0.7" stroke="{0}">)", pen.colour);
    for (std::size_t i = 0; i + 1 < corners.size(); i += 2)
      add_hover(bar_of(corners[i], corners[i + 1]), hover_text(line, corners[i]));
    body_ += "</g>";
  }

  void join_points(const std::vector<Point>& points, bool in_steps, const Pen& pen) {
    std::string path;
    std::string upper;
    std::string lower;
    for (const Point& point : points) {
      const double x = x_(point.x);
      const char command = path.empty() ? 'M' : 'L';
      path += in_steps && !path.empty() ? fmt::format("H{:.1f}V{:.1f}", x, y_(point.y))
                                        : fmt::format("{}{:.1f} {:.1f}", command, x, y_(point.y));
      upper += fmt::format("{}{:.1f} {:.1f}", command, x, y_(point.high.value_or(point.y)));
      lower.insert(0, fmt::format("L{:.1f} {:.1f}", x, y_(point.low.value_or(point.y))));
    }
    if (std::ranges::any_of(points, [](const Point& point) { return point.high.has_value(); })) {
      tint(upper + lower, pen.colour, 0.18);
    }
    if (in_steps) {
      path =
          fmt::format("M{:.1f} {}L{}V{}", x_(points.front().x), bottom_, path.substr(1), bottom_);
      tint(path, pen.colour, 0.22);
    }
    stroke(path, pen.colour, 1.6, pen.dashes);
  }

  void ring(double x, double y) {
    body_ += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="7" fill="none" stroke="#000" stroke-opacity="1" stroke-width="1.2"/>)",
        x, y);
    has_rings_ = true;
  }

  std::string hover_text(const Line& line, const Point& point, std::string_view until = "") const {
    std::string text = fmt::format("{}{}{}{}: {}", line.name, line.name.empty() ? "" : ", ",
                                   label_on(chart_.x, point.x), until, label_on(chart_.y, point.y));
    if (point.low && point.high && *point.low < *point.high) {
      text += fmt::format(" ({} to {})", label_on(chart_.y, *point.low),
                          label_on(chart_.y, *point.high));
    }
    return point.note.empty() ? text : fmt::format("{}; {}", text, point.note);
  }

  /// Writes a legend entry's text, and returns where its symbol goes.
  std::pair<double, double> add_entry(const std::string& name) {
    const svg::Paragraph entry(name, chart_.width - 50);
    const double width = 38 + std::min(text_width(name), chart_.width - 48.0);
    if (entry_x_ == 0 || entry_x_ + width > chart_.width) {
      entry_x_ = width + left_ > chart_.width ? 10 : left_;
      next_row_ += 18;
    }
    body_ += entry.at(entry_x_ + 26, next_row_ - 8);
    const std::pair symbol(entry_x_ + 10, next_row_ - 12);
    entry_x_ += width;
    next_row_ += entry.extra_height();
    return symbol;
  }

  void draw_legend() {
    for (int index = 0; index < count_of(chart_.lines); ++index) {
      const Line& line = chart_.lines[at(index)];
      if (line.name.empty()) continue;
      const Pen pen = pen_of(index);
      const auto [x, y] = add_entry(line.name);
      if (line.style == Line::Style::blocks || line.style == Line::Style::steps) {
        tint(fmt::format("M{:.1f} {}h20v10h-20", x - 10, y - 5), pen.colour, 0.7);
        continue;
      }
      if (line.style != Line::Style::dots) {
        stroke(fmt::format("M{:.1f} {}h22", x - 11, y), pen.colour, 1.6, pen.dashes);
      }
      if (!line.has_markers) continue;
      body_ += fmt::format(R"(<path d="M{:.1f} {}{}" fill="{}"/>)", x, y, pen.marker, pen.colour);
    }
    for (const Rule& rule : chart_.rules) {
      if (rule.label.empty()) continue;
      const auto [x, y] = add_entry(fmt::format("{}: {}", rule.label, label_on(chart_.y, rule.y)));
      stroke(fmt::format("M{:.1f} {}h22", x - 11, y), "#666", 1, rule_dashes);
    }
    if (!has_rings_ || chart_.marked_means.empty()) return;
    const auto [x, y] = add_entry(chart_.marked_means);
    ring(x, y);
  }

  void note_hidden_points() {
    if (hidden_points_ == 0) return;
    next_row_ += 16;
    body_ += svg::text(
        10, next_row_ - 6,
        fmt::format("Points at zero, which a logarithmic axis cannot show: {}", hidden_points_),
        R"(fill="#555" font-size="11")");
  }

  const Chart& chart_;
  const TickLabels x_labels_;
  const TickLabels y_labels_;
  const svg::Paragraph y_title_;
  const double right_;
  const double bottom_;
  const Scale y_;
  const std::vector<double> y_ticks_;
  const double left_;
  const Scale x_;
  std::string body_;
  double next_row_ = 0;
  double entry_x_ = 0;
  bool has_rings_ = false;
  std::size_t hidden_points_ = 0;
};

}  // namespace

std::string to_svg(const Chart& chart) { return ChartDrawing(chart).draw(); }

}  // namespace mpitwin::report

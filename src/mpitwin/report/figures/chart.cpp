#include "mpitwin/report/figures/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mpitwin/base/index.hpp"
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

constexpr double margin_left = 78;
constexpr double margin_right = 24;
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

class ChartDrawing {
 public:
  explicit ChartDrawing(const Chart& chart)
      : chart_(chart),
        right_(chart.width - margin_right),
        bottom_(margin_top + chart.height),
        x_(chart.x, x_values(chart), margin_left, right_),
        y_(chart.y, y_values(chart), bottom_, margin_top) {}

  std::string draw() {
    draw_x_axis();
    draw_y_axis();
    for (const Rule& rule : chart_.rules) draw_rule(rule);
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
            marker_shapes[position % marker_shapes.size()],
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

  void draw_x_axis() {
    const std::vector<double> ticks = x_.ticks(62);
    const double room =
        (right_ - margin_left) / static_cast<double>(std::max<std::size_t>(ticks.size(), 1));
    const bool slanted =
        !chart_.x.categories.empty() && std::ranges::any_of(ticks, [&](double tick) {
          return svg::width_of(label_on(chart_.x, tick)) > room;
        });
    double depth = 17;
    for (const double tick : ticks) {
      const std::string label = label_on(chart_.x, tick);
      stroke(fmt::format("M{:.1f} {}V{}", x_(tick), margin_top, bottom_ + 4), "#e4e4e4", 1);
      if (!slanted) {
        body_ += svg::text(x_(tick), bottom_ + 17, label, R"(text-anchor="middle")");
        continue;
      }
      const std::string shown = svg::fitted(label, 200);
      depth = std::max(depth, 14 + 0.75 * svg::width_of(shown));
      body_ += svg::text(x_(tick), bottom_ + 14, shown,
                         fmt::format(R"svg(text-anchor="end" transform="rotate(-58 {:.1f} {})")svg",
                                     x_(tick), bottom_ + 14));
    }
    body_ += svg::text((margin_left + right_) / 2, bottom_ + depth + 18, chart_.x.label,
                       R"(text-anchor="middle" fill="#555")");
    next_row_ = bottom_ + depth + 28;
  }

  void draw_y_axis() {
    for (const double tick : y_.ticks(30)) {
      stroke(fmt::format("M{} {:.1f}H{}", margin_left - 4, y_(tick), right_), "#e4e4e4", 1);
      body_ += svg::text(margin_left - 7, y_(tick) + 4, label_on(chart_.y, tick),
                         R"(text-anchor="end")");
    }
    stroke(fmt::format("M{} {}V{}H{}", margin_left, margin_top, bottom_, right_), "#777", 1);
    body_ += svg::text(-(margin_top + bottom_) / 2, 13, svg::fitted(chart_.y.label, bottom_),
                       R"svg(transform="rotate(-90)" text-anchor="middle" fill="#555")svg");
  }

  void draw_rule(const Rule& rule) {
    stroke(fmt::format("M{} {:.1f}H{}", margin_left, y_(rule.y), right_), "#666", 1,
           R"( stroke-dasharray="3 3")");
    body_ += svg::text(right_ - 2, y_(rule.y) - 4, rule.label,
                       R"(text-anchor="end" fill="#555" font-size="11")");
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
    const bool shows_markers =
        !is_joined ||
        (line.has_markers && line.style != Line::Style::steps && points.size() <= most_markers);
    body_ += fmt::format(R"(<g fill="{}" fill-opacity="{:d}">)", pen.colour, shows_markers);
    for (const Point& point : points) {
      const double x = x_(point.x) + dodge_of(index);
      if (!is_joined && point.low && point.high) {
        stroke(fmt::format("M{:.1f} {:.1f}h6m-3 0V{:.1f}m-3 0h6", x - 3, y_(*point.low),
                           y_(*point.high)),
               pen.colour, 1.4);
      }
      if (point.marked) ring(x, y_(point.y));
      body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}{}"><title>{}</title></path>)", x, y_(point.y),
                           pen.marker, svg::escaped(hover_text(line, point)));
    }
    body_ += "</g>";
  }

  void draw_blocks(const Line& line, const std::vector<Point>& corners, const Pen& pen) {
    for (std::size_t i = 0; i + 1 < corners.size(); i += 2) {
      body_ += fmt::format(
          R"(<path d="M{0:.1f} {1}V{2:.1f}H{3:.1f}V{1}z" fill="{4}" fill-opacity="0.7" stroke="{4}">)"
          "<title>{5}</title></path>",
          x_(corners[i].x), bottom_, y_(corners[i].y), x_(corners[i + 1].x), pen.colour,
          svg::escaped(hover_text(line, corners[i])));
    }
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
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="7" fill="none" stroke="#000" stroke-width="1.2"/>)",
        x, y);
    has_rings_ = true;
  }

  std::string hover_text(const Line& line, const Point& point) const {
    std::string text = fmt::format("{}{}{}: {}", line.name, line.name.empty() ? "" : ", ",
                                   label_on(chart_.x, point.x), label_on(chart_.y, point.y));
    if (point.low && point.high && *point.low < *point.high) {
      text += fmt::format(" ({} to {})", label_on(chart_.y, *point.low),
                          label_on(chart_.y, *point.high));
    }
    return point.note.empty() ? text : fmt::format("{}; {}", text, point.note);
  }

  /// Writes a legend entry's text, and returns where its symbol goes.
  std::pair<double, double> add_entry(const std::string& name) {
    const std::string shown = svg::fitted(name, chart_.width - 60);
    const double width = 38 + svg::width_of(shown);
    if (entry_x_ == 0 || entry_x_ + width > chart_.width) {
      entry_x_ = width + margin_left > chart_.width ? 10 : margin_left;
      next_row_ += 18;
    }
    body_ += svg::text(entry_x_ + 26, next_row_ - 8, shown);
    entry_x_ += width;
    return {entry_x_ - width + 10, next_row_ - 12};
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
    if (!has_rings_ || chart_.marked_means.empty()) return;
    const auto [x, y] = add_entry(chart_.marked_means);
    ring(x, y);
  }

  void note_hidden_points() {
    if (hidden_points_ == 0) return;
    next_row_ += 16;
    body_ += svg::text(
        margin_left, next_row_ - 6,
        fmt::format("Points at zero, which a logarithmic axis cannot show: {}", hidden_points_),
        R"(fill="#555" font-size="11")");
  }

  const Chart& chart_;
  const double right_;
  const double bottom_;
  const Scale x_;
  const Scale y_;
  std::string body_;
  double next_row_ = 0;
  double entry_x_ = 0;
  bool has_rings_ = false;
  std::size_t hidden_points_ = 0;
};

}  // namespace

std::string to_svg(const Chart& chart) { return ChartDrawing(chart).draw(); }

}  // namespace mpitwin::report

#include "mpitwin/report/figures/heat_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "mpitwin/report/figures/png.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/figures/svg.hpp"

namespace mpitwin::report {
namespace {

constexpr double map_left = 96;
constexpr double map_top = 32;
constexpr double map_side = 368;
/// Up to this many cells a side are vector squares with exact values; more are one image.
constexpr std::size_t most_squares = 32;
constexpr std::string_view mark_colour = "#d55e00";

std::string hex_of(const Colour& colour) {
  return fmt::format("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2]);
}

}  // namespace

/// Shade 0 is "not measured"; the others run logarithmically from light to dark, in one hue.
class HeatMap::Shades {
 public:
  static constexpr std::size_t darkest = 255;

  Shades(const std::vector<double>& times, double rated_bytes) : rated_bytes_(rated_bytes) {
    for (const double time : times) {
      if (time > 0) least_ = std::min(least_, time);
      most_ = std::max(most_, time);
    }
    if (most_ == 0) least_ = 1;
    most_ = std::max(most_, 1.5 * least_);  // or mere noise would look alarming
  }

  std::size_t of(double time) const {
    if (time <= 0) return 0;
    return 1 + static_cast<std::size_t>(
                   std::lround((darkest - 1) * std::log(time / least_) / std::log(most_ / least_)));
  }

  std::string label(std::size_t shade) const {
    if (shade == 0) return "not measured";
    return text_of(least_ * std::pow(most_ / least_, share(shade)));
  }

  std::string text_of(double time) const {
    return rated_bytes_ > 0 ? value_text(rated_bytes_ / time, "B/s") : value_text(time, "s");
  }

  static Colour colour(std::size_t shade) {
    if (shade == 0) return {255, 255, 255};
    const auto channel = [shade](double light, double middle, double dark) {
      const double t = share(shade);
      return static_cast<std::uint8_t>(
          std::lerp(std::lerp(light, middle, t), std::lerp(middle, dark, t), t));
    };
    return {channel(214, 40, 4), channel(232, 150, 24), channel(244, 215, 70)};
  }

  std::string legend() const {
    constexpr std::size_t steps = 17;
    std::string body;
    for (std::size_t step = 0; step < steps; ++step) {
      const std::size_t shade = darkest - step * (darkest - 1) / (steps - 1);
      const double y = map_top + 14 * static_cast<double>(step);
      body += fmt::format(R"(<rect x="{}" y="{}" width="12" height="14.5" fill="{}"/>)",
                          map_left + map_side + 18, y, hex_of(colour(shade)));
      if (step % 4 == 0) body += svg::text(map_left + map_side + 34, y + 11, label(shade));
    }
    return body;
  }

 private:
  static double share(std::size_t shade) { return static_cast<double>(shade - 1) / (darkest - 1); }

  double rated_bytes_;
  double least_ = std::numeric_limits<double>::max();
  double most_ = 0;
};

HeatMap::HeatMap(std::vector<std::string> hosts)
    : hosts_(std::move(hosts)),
      block_(std::max<std::size_t>(1, (hosts_.size() + most_cells - 1) / most_cells)),
      side_((hosts_.size() + block_ - 1) / block_),
      times_(side_ * side_) {}

void HeatMap::add(std::size_t a, std::size_t b, double seconds) {
  if (!std::isfinite(seconds)) return;
  double& cell = times_.at(a / block_ * side_ + b / block_);
  times_.at(b / block_ * side_ + a / block_) = cell = std::max(cell, seconds);
}

void HeatMap::mark_hosts(std::size_t first, std::size_t last, std::string finding) {
  marks_.push_back({first / block_, last / block_, false, std::move(finding)});
}

void HeatMap::mark_pair(std::size_t a, std::size_t b, std::string finding) {
  marks_.push_back({a / block_, b / block_, true, std::move(finding)});
}

double HeatMap::cell_pixels() const { return map_side / static_cast<double>(side_); }

std::string HeatMap::name_of_cell(std::size_t cell) const {
  const std::size_t first = cell * block_;
  const std::size_t last = std::min(first + block_, hosts_.size()) - 1;
  std::string name =
      first == last ? hosts_[first] : fmt::format("{} to {}", hosts_[first], hosts_[last]);
  std::ranges::replace(name, '\n', ' ');
  return name;
}

std::string HeatMap::cells_as_squares(const Shades& shades) const {
  std::string body = fmt::format(
      R"svg(<g transform="translate({} {}) scale({})" shape-rendering="crispEdges">)svg", map_left,
      map_top, cell_pixels());
  for (std::size_t cell = 0; cell < times_.size(); ++cell) {
    if (times_[cell] <= 0) continue;
    body += fmt::format(R"(<path d="M{} {}h1v1h-1z" fill="{}"><title>{} and {}: {}</title></path>)",
                        cell % side_, cell / side_, hex_of(Shades::colour(shades.of(times_[cell]))),
                        svg::escaped(hosts_[cell / side_]), svg::escaped(hosts_[cell % side_]),
                        shades.text_of(times_[cell]));
  }
  return body + "</g>";
}

/// The data attributes are for the page's hover text.
std::string HeatMap::cells_as_image(const Shades& shades) const {
  std::string pixels;
  for (const double time : times_) pixels += static_cast<char>(shades.of(time));
  std::vector<Colour> palette;
  std::string levels;
  for (std::size_t shade = 0; shade <= Shades::darkest; ++shade) {
    palette.push_back(Shades::colour(shade));
    levels += (shade == 0   ? ""
               : block_ > 1 ? "\nat worst about "
                            : "\nabout ") +
              shades.label(shade);
  }
  std::string names;
  for (std::size_t cell = 0; cell < side_; ++cell)
    names += (cell == 0 ? "" : "\n") + name_of_cell(cell);
  return fmt::format(
      R"(<image x="{0}" y="{1}" width="{2}" height="{2}" style="image-rendering:pixelated" )"
      R"(href="data:image/png;base64,{3}" data-cells="{4}" data-levels="{5}" data-names="{6}"/>)",
      map_left, map_top, map_side, base64(square_png(side_, pixels, palette)), base64(pixels),
      levels, svg::escaped(names));
}

std::string HeatMap::host_labels() const {
  std::string body = R"(<g text-anchor="end" font-size="10">)";
  for (std::size_t cell = 0; cell < side_; cell += (side_ + most_squares - 1) / most_squares) {
    const double middle = (static_cast<double>(cell) + 0.5) * cell_pixels() + 3.5;
    const std::string name = svg::fitted(hosts_[cell * block_], map_left);
    body += svg::text(map_left - 6, map_top + middle, name);
    body += svg::text(-(map_top + map_side + 6), map_left + middle, name,
                      R"svg(transform="rotate(-90)")svg");
  }
  return body + "</g>";
}

std::string HeatMap::marks() const {
  const auto edge = [this](std::size_t cell) { return static_cast<double>(cell) * cell_pixels(); };
  std::string body = fmt::format(R"(<g fill="none" stroke="{}" stroke-width="1.6">)", mark_colour);
  for (const Mark& mark : marks_) {
    body += fmt::format("<g><title>{}</title>", svg::escaped(mark.finding));
    if (mark.is_pair) {
      for (const auto& [x, y] :
           {std::pair(mark.first, mark.second), std::pair(mark.second, mark.first)}) {
        body += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"/>)",
                            map_left + edge(x) + edge(1) / 2, map_top + edge(y) + edge(1) / 2,
                            std::max(7.0, 0.6 * edge(1)));
      }
    } else {
      body += fmt::format(R"(<rect x="{}" y="{:.1f}" width="{}" height="{:.1f}"/>)", map_left - 3,
                          map_top + edge(mark.first) - 2, map_side + 10,
                          edge(mark.second - mark.first + 1) + 4);
    }
    body += "</g>";
  }
  return body + "</g>";
}

std::string HeatMap::to_svg(const std::string& title) const {
  const Shades shades(times_, rated_bytes_);
  const std::string cells =
      side_ <= most_squares ? cells_as_squares(shades) : cells_as_image(shades);
  const std::string frame =
      fmt::format(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" fill="none" stroke="#aaa"/>)",
                  map_left, map_top, map_side);
  const double longest_name =
      hosts_.empty() ? 0 : svg::width_of(std::ranges::max(hosts_, {}, &std::string::size));
  return svg::document(width, map_top + map_side + std::min(map_left, longest_name + 14), title,
                       cells + frame + host_labels() + marks() + shades.legend());
}

}  // namespace mpitwin::report

#include "mpitwin/report/figures/heat_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "mpitwin/base/index.hpp"
#include "mpitwin/report/figures/labels.hpp"
#include "mpitwin/report/figures/png.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/figures/svg.hpp"

namespace mpitwin::report {
namespace {

constexpr double map_top = 32;
constexpr double least_map_side = 384;
constexpr double legend_width = 104;
constexpr double name_size = 10;
constexpr double name_spacing = 12;
constexpr double widest_name = 150;
/// Between a name and the map, for the line that leads to its row.
constexpr double leader_length = 14;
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

  explicit Shades(const HeatMap& map) : map_(map) {
    for (const double value : map.values_) {
      if (value > 0) least_ = std::min(least_, value);
      most_ = std::max(most_, value);
    }
    if (most_ == 0) least_ = 1;
    most_ = std::max(most_, 1.5 * least_);  // or mere noise would look alarming
  }

  std::size_t of(double value) const {
    if (value <= 0) return 0;
    return 1 + static_cast<std::size_t>(std::lround((darkest - 1) * std::log(value / least_) /
                                                    std::log(most_ / least_)));
  }

  std::string label(std::size_t shade) const {
    if (shade == 0) return map_.is_traffic_ ? "nothing" : "not measured";
    return text_of(least_ * std::pow(most_ / least_, share(shade)));
  }

  std::string text_of(double value) const {
    if (map_.rated_bytes_ > 0) return value_text(map_.rated_bytes_ / value, "B/s");
    return value_text(value, map_.is_traffic_ ? "B" : "s");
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

  std::string legend(double x) const {
    constexpr std::size_t steps = 17;
    std::string above;
    std::string body;
    for (std::size_t step = 0; step < steps; ++step) {
      const std::size_t shade = darkest - step * (darkest - 1) / (steps - 1);
      const double y = map_top + 14 * static_cast<double>(step);
      body += fmt::format(R"(<rect x="{}" y="{}" width="12" height="14.5" fill="{}"/>)", x, y,
                          hex_of(colour(shade)));
      if (step % 4 == 0 && std::exchange(above, label(shade)) != label(shade))
        body += svg::text(x + 16, y + 11, label(shade));
    }
    return body;
  }

 private:
  static double share(std::size_t shade) { return static_cast<double>(shade - 1) / (darkest - 1); }

  const HeatMap& map_;
  double least_ = std::numeric_limits<double>::max();
  double most_ = 0;
};

HeatMap::HeatMap(std::vector<std::string> hosts)
    : hosts_(std::move(hosts)),
      labels_(told_apart(hosts_, widest_name * font_size / name_size)),
      left_(std::ceil(widest(labels_) * name_size / font_size) + leader_length + 6),
      block_(std::max<std::size_t>(1, (hosts_.size() + most_cells - 1) / most_cells)),
      side_((hosts_.size() + block_ - 1) / block_),
      values_(side_ * side_) {}

void HeatMap::add(std::size_t a, std::size_t b, double seconds) {
  if (!std::isfinite(seconds)) return;
  double& cell = values_.at(a / block_ * side_ + b / block_);
  values_.at(b / block_ * side_ + a / block_) = cell = std::max(cell, seconds);
}

void HeatMap::add_bytes(std::size_t from, std::size_t to, double bytes) {
  is_traffic_ = true;
  values_.at(from / block_ * side_ + to / block_) += bytes;
}

void HeatMap::mark_hosts(std::size_t first, std::size_t last, std::string finding) {
  marks_.push_back({first, last, false, with_micro_signs(std::move(finding))});
}

void HeatMap::mark_pair(std::size_t a, std::size_t b, std::string finding) {
  marks_.push_back({a, b, true, with_micro_signs(std::move(finding))});
}

std::set<std::size_t> HeatMap::framed_hosts() const {
  std::set<std::size_t> framed;
  for (const Mark& mark : marks_) framed.insert({mark.first, mark.second});
  return framed;
}

double HeatMap::side_pixels() const {
  return std::max(least_map_side, name_spacing * count_of(framed_hosts()));
}

double HeatMap::cell_pixels() const { return side_pixels() / static_cast<double>(side_); }

double HeatMap::middle_of(std::size_t host) const {
  const std::size_t cell = host / block_;
  return (static_cast<double>(cell) + 0.5) * cell_pixels();
}

double HeatMap::width() const { return left_ + side_pixels() + legend_width; }
double HeatMap::height() const { return map_top + side_pixels() + left_; }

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
      R"svg(<g transform="translate({} {}) scale({})" shape-rendering="crispEdges">)svg", left_,
      map_top, cell_pixels());
  for (std::size_t cell = 0; cell < values_.size(); ++cell) {
    if (values_[cell] <= 0) continue;
    body +=
        fmt::format(R"(<path d="M{} {}h1v1h-1z" fill="{}"><title>{} {} {}: {}</title></path>)",
                    cell % side_, cell / side_, hex_of(Shades::colour(shades.of(values_[cell]))),
                    svg::escaped(hosts_[cell / side_]), is_traffic_ ? "to" : "and",
                    svg::escaped(hosts_[cell % side_]), shades.text_of(values_[cell]));
  }
  return body + "</g>";
}

/// The data attributes are for the page's hover text.
std::string HeatMap::cells_as_image(const Shades& shades) const {
  std::string cells;
  for (const double value : values_) cells += static_cast<char>(shades.of(value));
  // Many programs blur an image that they enlarge.
  const std::size_t zoom = static_cast<std::size_t>(least_map_side) / side_;
  std::string pixels;
  for (std::size_t y = 0; y < zoom * side_; ++y) {
    for (std::size_t column = 0; column < side_; ++column)
      pixels.append(zoom, cells[y / zoom * side_ + column]);
  }
  std::vector<Colour> palette;
  std::string levels;
  for (std::size_t shade = 0; shade <= Shades::darkest; ++shade) {
    palette.push_back(Shades::colour(shade));
    levels += (shade == 0                   ? ""
               : block_ > 1 && !is_traffic_ ? "\nat worst about "
                                            : "\nabout ") +
              shades.label(shade);
  }
  std::string names;
  for (std::size_t cell = 0; cell < side_; ++cell)
    names += (cell == 0 ? "" : "\n") + name_of_cell(cell);
  return fmt::format(
      R"(<image x="{0}" y="{1}" width="{2}" height="{2}" style="image-rendering:pixelated" )"
      R"(href="data:image/png;base64,{3}" data-cells="{4}" data-levels="{5}" data-names="{6}" data-joint="{7}"/>)",
      left_, map_top, side_pixels(), base64(square_png(zoom * side_, pixels, palette)),
      base64(cells), levels, svg::escaped(names), is_traffic_ ? "to" : "and");
}

/// Framed hosts come first, pushed apart where they crowd; others fill the room that is left.
std::vector<HeatMap::Label> HeatMap::place_labels() const {
  std::vector<Label> labels;
  for (const std::size_t host : framed_hosts()) {
    const double earliest = labels.empty() ? 0 : labels.back().place + name_spacing;
    labels.push_back({host, std::max(middle_of(host), earliest), true});
  }
  double latest = side_pixels();
  for (auto label = labels.rbegin(); label != labels.rend(); ++label) {
    label->place = std::min(label->place, latest);
    latest = label->place - name_spacing;
  }
  const std::size_t stride = block_ * ((side_ + most_squares - 1) / most_squares);
  for (std::size_t host = 0; host < hosts_.size(); host += stride) {
    const double place = middle_of(host);
    const auto is_in_the_way = [&](const Label& other) {
      return other.host == host || std::abs(other.place - place) < 0.99 * name_spacing;
    };
    if (std::ranges::none_of(labels, is_in_the_way)) labels.push_back({host, place});
  }
  return labels;
}

std::string HeatMap::host_labels() const {
  const double bottom = map_top + side_pixels();
  std::string body = fmt::format(R"(<g text-anchor="end" font-size="{}">)", name_size);
  for (const auto& [host, place, is_framed] : place_labels()) {
    const std::string_view colour = is_framed ? mark_colour : "#222";
    const std::string fill = fmt::format(R"(fill="{}")", colour);
    body += svg::text(left_ - leader_length - 2, map_top + place + 3.5, labels_[host], fill);
    body += svg::text(-(bottom + leader_length + 2), left_ + place + 3.5, labels_[host],
                      fill + R"svg( transform="rotate(-90)")svg");
    body += fmt::format(
        R"(<path d="M{:.1f} {:.1f}L{} {:.1f}M{:.1f} {:.1f}L{:.1f} {}" stroke="{}" stroke-width="0.5"/>)",
        left_ - leader_length, map_top + place, left_, map_top + middle_of(host), left_ + place,
        bottom + leader_length, left_ + middle_of(host), bottom, colour);
  }
  return body + "</g>";
}

std::string HeatMap::marks() const {
  const double cell = cell_pixels();
  std::string body = fmt::format(R"(<g fill="none" stroke="{}" stroke-width="1.6">)", mark_colour);
  for (const Mark& mark : marks_) {
    body += fmt::format("<g><title>{}</title>", svg::escaped(mark.finding));
    if (mark.is_pair) {
      for (const auto& [x, y] :
           {std::pair(mark.first, mark.second), std::pair(mark.second, mark.first)}) {
        body += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"/>)", left_ + middle_of(x),
                            map_top + middle_of(y), std::max(7.0, 0.6 * cell));
      }
    } else {
      body += fmt::format(R"(<rect x="{}" y="{:.1f}" width="{}" height="{:.1f}"/>)", left_ - 3,
                          map_top + middle_of(mark.first) - cell / 2 - 2, side_pixels() + 10,
                          middle_of(mark.second) - middle_of(mark.first) + cell + 4);
    }
    body += "</g>";
  }
  return body + "</g>";
}

std::string HeatMap::to_svg(const std::string& title) const {
  const Shades shades(*this);
  const std::string cells =
      side_ <= most_squares ? cells_as_squares(shades) : cells_as_image(shades);
  const std::string frame =
      fmt::format(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" fill="none" stroke="#aaa"/>)",
                  left_, map_top, side_pixels());
  return svg::document(
      width(), height(), title,
      cells + frame + host_labels() + marks() + shades.legend(left_ + side_pixels() + 16));
}

}  // namespace mpitwin::report

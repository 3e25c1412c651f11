#include "mpitwin/report/figures/fabric_drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/figures/svg.hpp"
#include "mpitwin/report/figures/topology_drawing.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::report {
namespace {

class FabricDrawing {
  using Node = topology::Wiring::Node;

  static constexpr double top = 50;
  static constexpr double margin = 20;
  static constexpr double least_width = 720;
  /// For a name beside a node.
  static constexpr double name_room = 130;
  static constexpr std::array colours{"#777777", "#0072b2", "#009e73",
                                      "#e69f00", "#cc79a7", "#56b4e9"};

 public:
  FabricDrawing(const topology::Topology& platform, topology::Wiring wiring,
                const std::vector<double>& loads)
      : platform_(platform),
        wiring_(std::move(wiring)),
        classes_(topology::link_classes(platform)),
        loads_(loads),
        places_(at(wiring_.node_count())),
        hosts_on_(places_.size()) {}

  std::string draw(const std::string& title) && {
    for (const topology::Wiring::Cable& cable : wiring_.cables) {
      if (cable.tier == topology::host_tier && places_[at(cable.from)].x == 0) {
        hosts_on_[at(cable.to)].push_back(cable.from);
        places_[at(cable.from)].x = 1;
      }
    }
    const topology::Shape* const shape = platform_.routing->shape();
    const auto is_sideways = [this](const topology::Wiring::Cable& cable) {
      return !sides_of(cable, wiring_, platform_).to.empty();
    };
    if (shape != nullptr && wiring_.is_direct()) {
      place_in_planes(topology::shape_numbers(shape->name.parameters).front());
    } else if (std::ranges::any_of(wiring_.cables, is_sideways)) {
      place_round_a_circle();
    } else {
      place_in_tiers();
    }
    draw_cables();
    draw_nodes();
    draw_legend();
    return svg::document(width_, height_, title, body_ + names_);
  }

 private:
  struct Place {
    double x = 0;
    double y = 0;
  };

  /// Names of one fabric tend to differ at their ends.
  void put_name(Node node, Place at_place, double degrees, bool ends_there = false) {
    constexpr std::size_t most_letters = 20;
    const std::string& name = wiring_.name_of(platform_, node);
    names_ += svg::text(
        at_place.x, at_place.y + 3,
        name.size() > most_letters ? "…" + only_utf8(name.substr(name.size() - most_letters))
                                   : name,
        fmt::format(R"x(font-size="10" text-anchor="{}" transform="rotate({:.0f} {:.1f} {:.1f})")x",
                    ends_there ? "end" : "start", degrees, at_place.x, at_place.y));
  }

  void place_in_tiers() {
    constexpr double tier_height = 130;
    const topology::Hierarchy hierarchy(platform_);
    std::map<int, std::vector<Node>, std::greater<>> tiers;
    for (Node node = wiring_.host_count; node < wiring_.node_count(); ++node)
      tiers[hierarchy.height(wiring_.box(node).group)].push_back(node);
    for (const auto& [height, nodes] : tiers)
      width_ = std::max(width_, 2 * margin + name_room + 22 * count_of(nodes));
    height_ = top + 70 - tier_height;
    for (auto& [height, nodes] : tiers) {
      std::ranges::stable_sort(nodes, {}, [this](Node node) { return wiring_.box(node).group; });
      height_ += tier_height;
      const double pitch = (width_ - 2 * margin - name_room / 2) / count_of(nodes);
      for (int i = 0; i < count_of(nodes); ++i) {
        const Place place = places_[at(nodes[at(i)])] = {margin + (i + 0.5) * pitch, height_};
        const std::vector<Node>& hosts = hosts_on_[at(nodes[at(i)])];
        for (int host = 0; host < count_of(hosts); ++host) {
          places_[at(hosts[at(host)])] = {
              place.x + 0.8 * pitch * ((host + 0.5) / count_of(hosts) - 0.5), height_ + 30};
        }
        const bool is_lowest = height == tiers.rbegin()->first;
        put_name(nodes[at(i)], {place.x + 4, place.y + (is_lowest ? 44 : -10)},
                 is_lowest ? 50 : -35);
      }
    }
    height_ += 44 + name_room * 0.8;
  }

  void place_round_a_circle() {
    std::vector<Node> nodes;
    for (Node node = wiring_.is_direct() ? 0 : wiring_.host_count; node < wiring_.node_count();
         ++node)
      nodes.push_back(node);
    std::ranges::stable_sort(nodes, {}, [this](Node node) {
      return wiring_.is_host(node) ? platform_.host(node).parent : wiring_.box(node).group;
    });
    const double radius = std::max(190.0, 2.4 * count_of(nodes));
    const double reach = radius + 34 + name_room;
    width_ = std::max(width_, 2 * reach);
    centre_ = Place{width_ / 2, top + reach - margin};
    const auto place_at = [&](double turn, double distance) {
      const double angle = 2 * std::numbers::pi * turn / count_of(nodes);
      return Place{centre_->x + distance * std::cos(angle),
                   centre_->y + distance * std::sin(angle)};
    };
    for (int i = 0; i < count_of(nodes); ++i) {
      places_[at(nodes[at(i)])] = place_at(i, radius);
      const std::vector<Node>& hosts = hosts_on_[at(nodes[at(i)])];
      for (int host = 0; host < count_of(hosts); ++host)
        places_[at(hosts[at(host)])] =
            place_at(i + 0.7 * ((host + 0.5) / count_of(hosts) - 0.5), radius + 24);
      const double degrees = 360.0 * i / count_of(nodes);
      const bool is_left = degrees > 90 && degrees < 270;
      put_name(nodes[at(i)], place_at(i, radius + 32), is_left ? degrees - 180 : degrees, is_left);
    }
    height_ = centre_->y + reach;
  }

  /// Each plane of the first two dimensions lies a little below and beside the one before.
  void place_in_planes(const std::vector<int>& sizes) {
    const int across = sizes[0];
    const int down = sizes.size() > 1 ? sizes[1] : 1;
    const int planes = wiring_.host_count / across / down;
    const double step = 14;
    const double pitch = std::max(90.0, step * (planes + 3));
    for (Node host = 0; host < wiring_.host_count; ++host) {
      const int plane = host / across / down;
      const int row = host / across % down;
      const Place place = places_[at(host)] = {2 * margin + host % across * pitch + plane * step,
                                               top + 2 * margin + row * pitch + plane * step};
      if (plane == 0 || wiring_.host_count <= 64) put_name(host, {place.x + 7, place.y - 6}, 0);
      width_ = std::max(width_, place.x + name_room);
      height_ = std::max(height_, place.y + 2 * margin);
    }
    bends_beyond_ = 1.01 * pitch;
    along_planes_ = 1.01 * step;
  }

  /// Straight, but for those that would hide others or run through nodes.
  Place bend_of(Place from, Place to, int nth) const {
    const Place middle{(from.x + to.x) / 2, (from.y + to.y) / 2};
    const double length = std::max(std::hypot(to.x - from.x, to.y - from.y), 1.0);
    const bool skips_planes =
        from.x != to.x && from.y != to.y && std::abs(from.x - to.x) > along_planes_;
    const double aside = 7.0 * nth + (length > bends_beyond_ || skips_planes ? 14 : 0);
    const double inwards = centre_ ? 0.35 : 0;
    const Place towards = centre_.value_or(middle);
    return {std::lerp(middle.x, towards.x, inwards) + aside * (to.y - from.y) / length,
            std::lerp(middle.y, towards.y, inwards) - aside * (to.x - from.x) / length};
  }

  void draw_cables() {
    std::map<std::pair<Node, Node>, int> between;
    for (const topology::Wiring::Cable& cable : wiring_.cables) {
      if (cable.from == cable.to) continue;
      const Place from = places_[at(std::min(cable.from, cable.to))];
      const Place to = places_[at(std::max(cable.from, cable.to))];
      const int nth = between[std::minmax(cable.from, cable.to)]++;
      const Place bend = cable.tier == topology::host_tier ? from : bend_of(from, to, nth);
      const double load = loads_.empty() ? 0.15 : loads_[at(cable.link)];
      body_ += fmt::format(
          R"(<path d="M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}" fill="none" stroke="{}" stroke-width="{:.1f}" {}><title>{}--{}</title></path>)",
          from.x, from.y, bend.x, bend.y, to.x, to.y,
          cable.has_failed ? "#d00000" : colour_of(classes_.of_link[at(cable.link)]),
          cable.has_failed ? 1.5 : 0.4 + 4 * load,
          cable.has_failed ? R"(stroke-dasharray="4 3")"
          : load > 0       ? R"(opacity=".7")"
                           : R"(opacity=".25")",
          svg::escaped(wiring_.name_of(platform_, cable.from)),
          svg::escaped(wiring_.name_of(platform_, cable.to)));
    }
  }

  void draw_nodes() {
    for (Node node = 0; node < wiring_.node_count(); ++node) {
      const auto [x, y] = places_[at(node)];
      const std::string name = svg::escaped(wiring_.name_of(platform_, node));
      body_ +=
          wiring_.is_host(node)
              ? fmt::format(
                    R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="#333"><title>{}</title></circle>)",
                    x, y, hosts_relay_ ? 4 : 2, name)
              : fmt::format(
                    R"(<rect x="{:.1f}" y="{:.1f}" width="12" height="12" rx="2" fill="#d6e8f5" stroke="#555"><title>{}</title></rect>)",
                    x - 6, y - 6, name);
    }
  }

  static const char* colour_of(int link_class) {
    return colours.at(at(link_class) % colours.size());
  }

  void draw_legend() {
    const auto add_line = [this](const char* colour, const std::string& text) {
      height_ += 16;
      body_ += fmt::format(R"(<path d="M{} {:.1f}h24" stroke="{}" stroke-width="3"/>)", margin,
                           height_ - 4, colour);
      body_ += svg::text(margin + 32, height_, text, R"(font-size="11")");
    };
    constexpr int most_classes = 12;
    for (int id = 0; id < std::min(count_of(classes_.all), most_classes); ++id) {
      const topology::LinkClass& each = classes_.all[at(id)];
      const topology::Link& link = platform_.link(each.links.front());
      if (each.tier == "limiter") continue;
      add_line(colour_of(id),
               fmt::format("{}: {} × {}{}, {}{}", each.name, each.links.size(),
                           format_rate(link.bandwidth),
                           has_assumed_bandwidth(platform_, link) ? " (assumed)" : "",
                           value_text(link.latency, "s"),
                           has_assumed_latency(platform_, link) ? " (assumed)" : ""));
    }
    if (topology::has_failures(platform_)) add_line("#d00000", "failed");
    add_line("none", fmt::format("Dots are hosts and squares switches. Routing is {}.{}",
                                 topology::is_adaptive(platform_) ? "adaptive" : "static",
                                 loads_.empty() ? "" : " A cable is as wide as its load."));
    height_ += margin;
  }

  const topology::Topology& platform_;
  topology::Wiring wiring_;
  bool hosts_relay_ = wiring_.is_direct();
  topology::LinkClasses classes_;
  const std::vector<double>& loads_;
  /// By node.
  std::vector<Place> places_;
  std::vector<std::vector<Node>> hosts_on_;

  std::optional<Place> centre_;
  double bends_beyond_ = HUGE_VAL;
  double along_planes_ = HUGE_VAL;
  double width_ = least_width;
  double height_ = 0;
  std::string body_;
  std::string names_;
};

}  // namespace

std::optional<std::string> draw_fabric(const topology::Topology& platform, const std::string& title,
                                       const std::vector<double>& loads) {
  constexpr std::size_t most_cables = 4000;
  constexpr int most_nodes_that_relay = 512;
  if (!topology::is_wired(platform)) return std::nullopt;
  topology::Wiring wiring = topology::wiring_of(platform);
  const int relays = wiring.is_direct() ? wiring.node_count() : count_of(wiring.switches);
  if (wiring.cables.size() > most_cables || relays > most_nodes_that_relay) return std::nullopt;
  return FabricDrawing(platform, std::move(wiring), loads).draw(title);
}

std::string draw_network(const topology::Topology& platform, const std::string& title) {
  std::optional<std::string> fabric = draw_fabric(platform, title);
  return fabric ? std::move(*fabric) : draw_topology(platform, title);
}

}  // namespace mpitwin::report

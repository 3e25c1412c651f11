#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/report/figures/fabric_drawing.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/figures/topology_drawing.hpp"
#include "mpitwin/report/platform_text.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/topology/mesh/wiring.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_levels_drawn = 6;

double smallest_time(const twin::Level& level) { return level.costs.front().time; }

double peak_rate(const twin::Level& level) {
  return level.costs.back().bytes / level.costs.back().time;
}

void add_fitted_levels(Section& section, const twin::Twin& twin) {
  Chart chart{"The twin's fitted levels", size_axis(), {"one way time", "s", true}};
  for (const twin::Level& level : spaced_out(twin.levels, most_levels_drawn)) {
    Line line{level.name};
    for (const twin::Cost& cost : spaced_out(level.costs, most_points_on_a_line)) {
      if (cost.bytes > static_cast<double>(twin.largest_size)) break;
      line.points.push_back({std::max(cost.bytes, 1.0), cost.time});
    }
    chart.lines.push_back(std::move(line));
  }
  section.add(chart);

  Listing listing{"Fitted levels",
                  {{"level", "smallest message", "sustained rate", "p99 over median, smallest"}}};
  for (const twin::Level& level : twin.levels) {
    listing.rows.push_back(
        {level.name, value_text(smallest_time(level), "s"), format_rate(peak_rate(level)),
         level.noise.empty() ? "no noise" : fmt::format("{:.2f}", level.noise_ratio(0, 0.99))});
  }
  section.listings.push_back(std::move(listing));
}

void add_coverage(Section& section, const twin::Twin& twin) {
  section.paragraphs.push_back(fmt::format(
      "The twin was fitted on {} series, from {} to {}, on up to {} hosts with {} rank{} each{}. "
      "Beyond that it extrapolates.",
      twin.fitted.size(), format_bytes(twin.smallest_size), format_bytes(twin.largest_size),
      twin.most_hosts, twin.most_ranks_per_host, twin.most_ranks_per_host == 1 ? "" : "s",
      twin.library.empty() ? "" : ", under " + twin.library));
  const auto word = [](bool is_measured) { return is_measured ? "measured" : "assumed"; };
  Listing listing{"The twin's links", {{"links", "bandwidth", "basis", "latency", "basis"}}};
  for (const twin::LinkKind& kind : twin.links) {
    const std::string bound = kind.at_least > 0 ? "; at least " + format_rate(kind.at_least) : "";
    listing.rows.push_back({kind.tier, format_rate(kind.bandwidth),
                            word(kind.bandwidth_measured) + bound, value_text(kind.latency, "s"),
                            word(kind.latency_measured)});
  }
  section.listings.push_back(std::move(listing));
}

}  // namespace

void add_platform(Page& page, const std::string& path) {
  const topology::Topology topology = topology::load(path);
  const auto twin = twin::read_twin(topology, path);
  Section section{"Topology",
                  {topology::is_wired(topology)
                       ? summary(topology) + '.'
                       : fmt::format("Hosts: {}. Switches: {}.", topology.hosts().size(),
                                     topology.switches().size())}};
  std::map<std::string, std::string> captions;
  if (twin) {
    for (const twin::Level& level : twin->levels) {
      captions[level.name] = fmt::format("{}, {}", value_text(smallest_time(level), "s"),
                                         format_rate(peak_rate(level)));
    }
  }
  if (auto fabric = draw_fabric(topology, "The fabric"))
    section.figures.push_back({"Fabric", std::move(*fabric), true});
  section.figures.push_back(
      {"Topology",
       draw_topology(topology, twin ? "The twin's hierarchy" : "The hierarchy", captions)});
  if (twin) {
    add_fitted_levels(section, *twin);
    add_coverage(section, *twin);
  }
  page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report

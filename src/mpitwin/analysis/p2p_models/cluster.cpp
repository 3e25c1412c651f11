#include "mpitwin/analysis/p2p_models/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/tabular.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/rows.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::p2p_models {
namespace {

const Fit& chosen_fit(const RouteModel& route, const std::string& model) {
  const auto named = std::ranges::find(route.fits, model.empty() ? "piecewise" : model, &Fit::name);
  if (named != route.fits.end()) return *named;
  if (model.empty()) return *std::ranges::min_element(route.fits, {}, &Fit::median_error);
  std::vector<std::string> fitted;
  for (const Fit& each : route.fits) fitted.push_back(each.name());
  throw InputError(
      fmt::format("the model '{}' was not fitted, only {}; the kernel's key 'models' chooses",
                  model, join(fitted, ", ")));
}

/// A pair's cells after its hosts' names.
Row class_cells(const Predictor::Class& found, const std::vector<Bytes>& sizes) {
  std::vector<fitting::Knot> line;
  for (const fitting::Knot& knot : found.route().measured)
    line.push_back({knot.bytes, found.time(knot.bytes)});
  const Hockney hockney = fit_line(line);
  Row cells{found.route().level, fmt::format("{:.6e}", hockney.latency),
            fmt::format("{:.6e}", hockney.seconds_per_byte)};
  for (const Bytes bytes : sizes)
    cells.push_back(fmt::format("{:.6e}", found.time(static_cast<double>(bytes))));
  return cells;
}

std::string table_line(Row cells, TableForm form) {
  if (form == TableForm::csv) return to_csv({cells});
  for (std::string& cell : cells) {
    if (cell.find_first_of(" \t\r\n#%\"") != std::string::npos) cell = percent_encode(cell);
  }
  return join(cells, "\t") + "\n";
}

}  // namespace

std::string network_text(topology::Topology platform) {
  platform.props.clear();
  platform.config.clear();
  std::string xml;
  try {
    xml = topology::to_simgrid_xml(platform);
  } catch (const InputError&) {  // too irregular for its size
    xml = topology::to_simgrid_xml(topology::as_tree(platform));
  }
  std::string one_line;
  for (const std::string_view line : lines_of(xml)) one_line += trim(line);
  return one_line;
}

ClusterModel cluster_model_of(const results::Result& result, const std::string& file) {
  ClusterModel all;
  std::set<std::string> hosts;
  for (const auto& [archive] : results::rows_of<results::ModelRow>(result)) {
    ClusterModel launch = from_archive(archive, file);
    all.network = std::move(launch.network);
    all.tolerance = std::max(all.tolerance, launch.tolerance);
    all.routes.insert(all.routes.end(), launch.routes.begin(), launch.routes.end());
    for (const std::string& host : launch.hosts) {
      if (hosts.insert(host).second) all.hosts.push_back(host);
    }
  }
  if (all.routes.empty())
    throw InputError({file}, "holds no model; run a scenario with the kernel p2p_model");
  return all;
}

double Predictor::Class::time(double bytes) const {
  std::vector<double> times;
  times.reserve(fits.size());
  for (const Fit* each : fits) times.push_back(each->predict(bytes));
  return stats::median(std::move(times));
}

Predictor::Predictor(ClusterModel cluster, const std::string& model)
    : cluster_(std::move(cluster)),
      network_(topology::parse(cluster_.network, "the model's topology")),
      hierarchy_(network_) {
  for (const RouteModel& route : cluster_.routes) {
    std::vector<Class>& classes = classes_of_level_[route.level];
    auto same =
        std::ranges::find(classes, route.kind, [](const Class& each) { return each.route().kind; });
    if (same == classes.end()) same = classes.emplace(classes.end());
    same->launches.push_back(&route);
    same->fits.push_back(&chosen_fit(route, model));
  }
}

Predictor::Match Predictor::match(topology::HostId a, topology::HostId b) const {
  const topology::RouteKind kind = topology::kind_of_route(network_, a, b);
  Match best;
  double least = std::numeric_limits<double>::infinity();
  const auto search = [&](const std::vector<Class>& classes) {
    for (const Class& each : classes) {
      const double apart = topology::difference(kind, each.route().kind);
      if (apart < least) best.found = &each;
      least = std::min(least, apart);
    }
  };
  const std::string own_level =
      a == b ? std::string(twin::Level::on_node)
             : network_.switch_at(hierarchy_.lowest_common_switch(a, b)).name;
  if (const auto own = classes_of_level_.find(own_level); own != classes_of_level_.end())
    search(own->second);
  best.is_own = least <= cluster_.tolerance;
  if (best.is_own) return best;

  for (const auto& [level, classes] : classes_of_level_) {
    if (a != b && level != twin::Level::on_node) search(classes);
  }
  if (best.found == nullptr) {
    throw InputError(a == b ? "no two ranks shared a host; measure with ranks_per_host = 2"
                            : "the job ran on one host, so the model knows no network");
  }
  return best;
}

std::string all_pairs_table(const Predictor& predictor, const std::vector<Bytes>& sizes,
                            TableForm form) {
  const std::vector<std::string>& names = predictor.cluster().hosts;
  if (count_of(names) > most_tabulated_hosts) {
    throw InputError(fmt::format(
        "a table of all pairs is limited to {} hosts, not {}; `model predict` has no limit",
        most_tabulated_hosts, names.size()));
  }
  Row heading{"i", "j", "host_a", "host_b", "level", "latency", "seconds_per_byte"};
  for (const Bytes bytes : sizes) heading.push_back(fmt::format("time_{}", bytes));
  std::string table =
      form == TableForm::text ? fmt::format("#Number of nodes\n{}\n#", names.size()) : "";
  table += table_line(heading, form);

  std::vector<topology::HostId> hosts;
  hosts.reserve(names.size());
  for (const std::string& name : names) hosts.push_back(predictor.network().host_named(name));
  std::map<const Predictor::Class*, Row> cells_of_class;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    for (std::size_t j = i + 1; j < hosts.size(); ++j) {
      const Predictor::Class* found = predictor.match(hosts[i], hosts[j]).found;
      Row& cells = cells_of_class[found];
      if (cells.empty()) cells = class_cells(*found, sizes);
      Row row{std::to_string(i), std::to_string(j), names[i], names[j]};
      row.insert(row.end(), cells.begin(), cells.end());
      table += table_line(std::move(row), form);
    }
  }
  return table;
}

}  // namespace mpitwin::p2p_models

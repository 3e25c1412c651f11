#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/formats/slurm.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

using Extent = std::array<int, 3>;

/// A torus, or a ring, which is one of a single dimension.
struct Grid {
  std::string name;
  std::size_t line = 0;
  Extent sizes{};
  /// With x varying fastest; `none` where Slurm has no host.
  std::vector<HostId> cells;
};

/// Within a grid, SimGrid's routes. Between two, through each one's first cell and uplink.
struct GridRouting : WiredRouting {
  struct Place {
    std::size_t grid = 0;
    int cell = 0;
  };

  Route route(const Topology& topology, HostId from, HostId to) const override {
    const Place start = places[at(from)];
    const Place goal = places[at(to)];
    if (start.grid == goal.grid) return shapes[start.grid]->route(topology, start.cell, goal.cell);
    Route route = shapes[start.grid]->route(topology, start.cell, 0);
    route.push_back(topology.hop(uplinks[start.grid], false));
    route.push_back(topology.hop(uplinks[goal.grid], true));
    for (const Hop hop : shapes[goal.grid]->route(topology, 0, goal.cell)) route.push_back(hop);
    return route;
  }

  /// A single full grid whose hosts are in the order of their places.
  const Shape* shape() const override {
    for (std::size_t host = 0; host < places.size(); ++host) {
      if (places[host].grid != 0 || at(places[host].cell) != host) return nullptr;
    }
    return shapes[0]->host_count == count_of(places) ? shapes[0].get() : nullptr;
  }

  Wiring wiring(const Topology& topology) const override {
    Wiring whole{count_of(places)};
    std::vector<std::vector<Wiring::Node>> nodes;
    for (const auto& each : shapes) nodes.emplace_back(each->host_count, none);
    std::vector<SwitchId> groups(shapes.size());
    for (HostId host = 0; host < whole.host_count; ++host) {
      nodes[places[at(host)].grid][at(places[at(host)].cell)] = host;
      groups[places[at(host)].grid] = topology.host(host).parent;
    }
    if (!uplinks.empty()) whole.switches.push_back({topology.switch_at(0).name, 0});
    int planes = 0;
    for (std::size_t grid = 0; grid < shapes.size(); ++grid) {
      for (Wiring::Node& node : nodes[grid]) {
        if (node != none) continue;
        node = whole.node_count();
        whole.switches.push_back({fmt::format("vacant-{}", node), groups[grid]});
      }
      for (const Wiring::Cable& cable : shapes[grid]->ends) {
        whole.cables.push_back({nodes[grid][at(cable.from)], nodes[grid][at(cable.to)], cable.link,
                                cable.tier, planes + cable.plane});
      }
      planes += shapes[grid]->host_count;
      if (!uplinks.empty())
        whole.cables.push_back({nodes[grid][0], whole.host_count, uplinks[grid], "uplink1"});
    }
    return whole;
  }

  std::vector<std::shared_ptr<Shape>> shapes;
  std::vector<LinkId> uplinks;
  std::vector<Place> places;
};

class GridReader {
 public:
  explicit GridReader(Findings& findings) : findings_(findings) {}

  Topology read(const std::vector<SlurmRecord>& records) && {
    for (const SlurmRecord& record : records) {
      if (!record.has("placementdims")) add(record);
    }
    std::erase_if(grids_, [](const Grid& grid) { return std::ranges::max(grid.cells) == none; });
    auto routing = std::make_shared<GridRouting>();
    routing->places.resize(topology_.hosts().size());
    const Fabric::Node root = grids_.size() > 1 ? fabric_.add_switch("root") : none;
    for (const Grid& grid : grids_) build(grid, root, *routing);
    if (grids_.size() > 1) {
      findings_.remark(0,
                       "the file does not say what joins its rings or tori; a switch is assumed, "
                       "with a cable to the first place of each");
    }
    arrange(std::move(fabric_), topology_, findings_);
    add_loopback(topology_, assumed_loopback);
    topology_.routing = std::move(routing);
    topology_.bandwidths_assumed = topology_.latencies_assumed = true;
    remark_on_assumed_values(topology_, findings_);
    return std::move(topology_);
  }

 private:
  /// Such as "4x4x2".
  Extent extent(const SlurmRecord& record, const std::string& key, int least) {
    const std::string text = record.has(key) ? lower_case(record.values.at(key)) : "";
    const std::vector<std::string_view> parts = split(text, 'x');
    Extent found{};
    for (std::size_t axis = 0; axis < found.size(); ++axis) {
      const auto value = parts.size() == found.size() ? parse_integer(parts[axis]) : std::nullopt;
      if (!value || *value < least || *value > limits::hosts) {
        findings_.stop(record.line,
                       fmt::format("a torus needs its {} as x, y and z from {} up, not '{:.60}'",
                                   key, least, text));
      }
      found[axis] = static_cast<int>(*value);
    }
    return found;
  }

  void add(const SlurmRecord& record) {
    const std::vector<std::string> hosts = record.list("nodes", findings_);
    if (record.has("ringname")) {
      open(record, "ringname", {std::max(count_of(hosts), 1), 1, 1});
    } else if (!record.has("torusname")) {
      findings_.stop(record.line, "a file of rings or tori can have no switch or block");
    } else if (record.has("anchor")) {
      return fill(record, hosts, extent(record, "anchor", 0), extent(record, "dims", 1));
    } else {
      open(record, "torusname", extent(record, "dims", 1));
    }
    fill(record, hosts, {}, grids_.back().sizes);
  }

  void open(const SlurmRecord& record, const std::string& key, Extent sizes) {
    const std::string& name = record.values.at(key);
    if (words_of(name).size() != 1 || !grid_names_.insert(name).second)
      findings_.stop(record.line, fmt::format("'{}' is not one name, or is defined twice", name));
    const double cells = 1.0 * sizes[0] * sizes[1] * sizes[2];
    if ((all_cells_ += cells) > limits::hosts)
      findings_.stop(record.line,
                     fmt::format("there is room for more than {} hosts", limits::hosts));
    grids_.push_back(
        {name, record.line, sizes, std::vector(static_cast<std::size_t>(cells), none)});
  }

  void fill(const SlurmRecord& record, const std::vector<std::string>& hosts, Extent anchor,
            Extent sizes) {
    Grid& grid = grids_.back();
    for (int position = 0; position < count_of(hosts); ++position) {
      const Extent offset{position % sizes[0], position / sizes[0] % sizes[1],
                          position / sizes[0] / sizes[1]};
      const std::string& name = hosts[at(position)];
      int cell = 0;
      for (std::size_t axis = offset.size(); axis-- > 0;) {
        if (offset[axis] >= sizes[axis] || anchor[axis] + offset[axis] >= grid.sizes[axis])
          findings_.stop(record.line, fmt::format("'{}' has no room for '{}'", grid.name, name));
        cell = cell * grid.sizes[axis] + anchor[axis] + offset[axis];
      }
      if (!host_names_.insert(name).second || grid.cells[at(cell)] != none)
        findings_.stop(record.line,
                       fmt::format("the host '{}' or its place is listed twice", name));
      grid.cells[at(cell)] = topology_.add_host({.name = name});
      fabric_.add_host(topology_, grid.cells[at(cell)], record.line);
    }
  }

  /// The hosts are the fabric's first nodes.
  void build(const Grid& grid, Fabric::Node root, GridRouting& routing) {
    std::vector<int> sizes(grid.sizes.begin(), grid.sizes.end());
    std::erase(sizes, 1);
    if (sizes.empty()) sizes = {1};
    std::vector<Fabric::Node> nodes;
    for (const HostId host : grid.cells) {
      if (host != none) routing.places[at(host)] = {routing.shapes.size(), count_of(nodes)};
      nodes.push_back(host != none ? host : fabric_.add_switch("vacant"));
    }
    if (const auto vacant = std::ranges::count(grid.cells, none)) {
      findings_.remark(grid.line, fmt::format("{} places of '{}' have no host, and are assumed to "
                                              "pass messages on",
                                              vacant, grid.name));
    }
    Link cable{.bandwidth = assumed_link.bandwidth, .latency = assumed_link.latency};
    const auto shape = Shape::named(
        {.id = grid.name, .kind = "TORUS", .parameters = fmt::format("{}", fmt::join(sizes, ","))});
    const Fabric::Node top = shape->build(topology_, fabric_, 0, nodes, cable);
    routing.shapes.push_back(shape);
    if (root == none) return;
    cable.name = grid.name + "-uplink";
    routing.uplinks.push_back(topology_.add_link(std::move(cable)));
    fabric_.connect(top, root, {{routing.uplinks.back()}}, grid.line);
  }

  Findings& findings_;
  Topology topology_;
  Fabric fabric_{.is_directed = true};
  std::vector<Grid> grids_;
  std::set<std::string> grid_names_;
  std::unordered_set<std::string> host_names_;
  double all_cells_ = 0;
};

}  // namespace

Topology slurm_grids(const std::vector<SlurmRecord>& records, Findings& findings) {
  return GridReader(findings).read(records);
}

}  // namespace mpitwin::topology

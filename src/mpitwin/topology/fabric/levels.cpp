#include <fmt/core.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/range/iterator_range.hpp>
#include <map>
#include <set>
#include <tuple>

#include "mpitwin/topology/fabric/fabric.hpp"

namespace mpitwin::topology {
namespace {

/// Vertices are a fabric's nodes, and an edge holds its cable's position.
template <class Directedness>
using CableGraph =
    boost::adjacency_list<boost::vecS, boost::vecS, Directedness, boost::no_property, std::size_t>;
using Undirected = CableGraph<boost::undirectedS>;
using Vertex = Undirected::vertex_descriptor;
using Levels = std::vector<int>;

template <class Graph>
Graph graph_of(const Fabric& fabric) {
  Graph graph(fabric.devices.size());
  for (std::size_t cable = 0; cable < fabric.cables.size(); ++cable)
    add_edge(at(fabric.cables[cable].from), at(fabric.cables[cable].to), cable, graph);
  return graph;
}

auto neighbours(Vertex vertex, const Undirected& wiring) {
  return boost::make_iterator_range(adjacent_vertices(vertex, wiring));
}

bool is_host_vertex(const Fabric& fabric, Vertex vertex) {
  return fabric.devices[vertex].host != none;
}

/// Lists parents before their children, and the cables that close a cycle.
struct RisingVisitor : boost::default_dfs_visitor {
  std::vector<Vertex>* finished;
  std::vector<std::size_t>* closing;

  template <class Edge, class Graph>
  void back_edge(Edge edge, const Graph& graph) const {
    closing->push_back(graph[edge]);
  }
  template <class Graph>
  void finish_vertex(Vertex vertex, const Graph& /*graph*/) const {
    finished->push_back(vertex);
  }
};

Levels directed_levels(const Fabric& fabric, Findings& findings) {
  const auto graph = graph_of<CableGraph<boost::directedS>>(fabric);
  std::vector<Vertex> downwards;
  std::vector<std::size_t> closing;
  std::vector<boost::default_color_type> colours(fabric.devices.size());
  boost::depth_first_search(graph, RisingVisitor{{}, &downwards, &closing}, colours.data());
  for (const std::size_t position : closing) {
    const Fabric::Cable& cable = fabric.cables[position];
    findings.fatal(cable.line, fmt::format("a cycle: '{}' is both above and below '{}'",
                                           fabric.name_of(cable.to), fabric.name_of(cable.from)));
  }
  findings.stop_if_fatal();

  Levels levels(fabric.devices.size(), none);
  for (auto vertex = downwards.rbegin(); vertex != downwards.rend(); ++vertex) {
    if (is_host_vertex(fabric, *vertex)) levels[*vertex] = 0;
    if (levels[*vertex] == none) continue;
    for (const Vertex parent : boost::make_iterator_range(adjacent_vertices(*vertex, graph)))
      levels[parent] = std::max(levels[parent], levels[*vertex] + 1);
  }
  return levels;
}

/// A tree's edges, each after the one that leads to it from `root`.
struct Branch {
  Vertex upper;
  Vertex lower;
  std::size_t cable;
};

std::vector<Branch> branches_from(Vertex root, const Undirected& wiring) {
  std::vector<Branch> branches{{root, root, 0}};
  for (std::size_t next = 0; next < branches.size(); ++next) {
    const Branch branch = branches[next];
    for (const auto edge : boost::make_iterator_range(out_edges(branch.lower, wiring))) {
      if (target(edge, wiring) != branch.upper)
        branches.push_back({branch.lower, target(edge, wiring), wiring[edge]});
    }
  }
  branches.erase(branches.begin());
  return branches;
}

/// 1 if the file makes the branch rise towards `upper`, -1 if away from it, 0 if it does not say.
int slope_of(const Branch& branch, const Fabric& fabric) {
  const Fabric::Cable& cable = fabric.cables[branch.cable];
  if (!cable.has_direction || cable.links.empty() || fabric.is_host(cable.from) ||
      fabric.is_host(cable.to))
    return 0;
  const bool falls = !cable.is_parallel && cable.links.front().down;
  return (at(cable.to) == branch.upper) != falls ? 1 : -1;
}

/// How each vertex of one tree would do as its root.
struct Standing {
  int rising = 0;
  int falling = 0;
  /// To the farthest host below, through a second child, and in any other direction.
  int deepest = none;
  int second_deepest = none;
  int upwards = none;
};

std::map<Vertex, Standing> standings(Vertex start, const Fabric& fabric, const Undirected& wiring) {
  const std::vector<Branch> branches = branches_from(start, wiring);
  const auto further = [](int distance) { return distance == none ? none : distance + 1; };
  std::map<Vertex, Standing> all{{start, {}}};
  for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
    if (is_host_vertex(fabric, branch->lower)) all[branch->lower].deepest = 0;
    const int distance = further(all[branch->lower].deepest);
    Standing& upper = all[branch->upper];
    upper.second_deepest = std::max(upper.second_deepest, std::min(upper.deepest, distance));
    upper.deepest = std::max(upper.deepest, distance);
    all[start].rising += slope_of(*branch, fabric) > 0 ? 1 : 0;
    all[start].falling += slope_of(*branch, fabric) < 0 ? 1 : 0;
  }
  for (const Branch& branch : branches) {
    const Standing& upper = all[branch.upper];
    Standing& lower = all[branch.lower];
    lower.rising = upper.rising - slope_of(branch, fabric);
    lower.falling = upper.falling + slope_of(branch, fabric);
    const int aside =
        upper.deepest == further(lower.deepest) ? upper.second_deepest : upper.deepest;
    lower.upwards = further(std::max(upper.upwards, aside));
  }
  return all;
}

/// The switch that all cables point to, or else away from, or else the most central one.
Vertex best_root(Vertex start, const Fabric& fabric, const Undirected& wiring) {
  std::set<std::tuple<bool, bool, int, Vertex>> ranking;
  for (const auto& [vertex, standing] : standings(start, fabric, wiring)) {
    if (is_host_vertex(fabric, vertex)) continue;
    ranking.emplace(standing.falling > 0, standing.falling > 0 && standing.rising > 0,
                    std::max(standing.deepest, standing.upwards), vertex);
  }
  return std::get<Vertex>(*ranking.begin());
}

Fabric::Node add_implied(Fabric& fabric, std::string name) {
  return fabric.add({.name = std::move(name), .is_implied = true});
}

/// A host that messages pass through, or that is cabled to a host, gets a switch in its place.
void put_hosts_at_ends(Fabric& fabric) {
  const auto wiring = graph_of<Undirected>(fabric);
  for (Vertex host = 0; host < num_vertices(wiring); ++host) {
    if (!is_host_vertex(fabric, host) || degree(host, wiring) == 0) continue;
    const Fabric::Cable& first = fabric.cables[wiring[*out_edges(host, wiring).first]];
    if (degree(host, wiring) == 1 && fabric.is_host(first.from) != fabric.is_host(first.to))
      continue;
    const Fabric::Node port = add_implied(fabric, "switch");
    for (const auto edge : boost::make_iterator_range(out_edges(host, wiring))) {
      Fabric::Cable& cable = fabric.cables[wiring[edge]];
      (at(cable.from) == host ? cable.from : cable.to) = port;
    }
    fabric.connect(static_cast<Fabric::Node>(host), port, {});
  }
}

/// The root may lie halfway along a route of several links, or between the only two switches.
void split_trunks(Fabric& fabric) {
  const auto real_switches = std::ranges::count_if(
      fabric.devices,
      [](const Fabric::Device& device) { return device.host == none && !device.is_implied; });
  for (std::size_t position = fabric.cables.size(); position-- > 0;) {
    Fabric::Cable& cable = fabric.cables[position];
    if (cable.is_parallel || fabric.is_host(cable.from) || fabric.is_host(cable.to)) continue;
    const bool joins_peers = real_switches == 2 && cable.links.size() == 1 &&
                             !fabric.devices[at(cable.from)].is_implied &&
                             !fabric.devices[at(cable.to)].is_implied;
    if (joins_peers) cable.has_direction = false;
    if (cable.links.size() < 2 && !joins_peers) continue;

    auto turn = std::ranges::find(cable.links, true, &Hop::down);
    if (turn == cable.links.begin() || turn == cable.links.end()) {
      turn = cable.links.begin() + (count_of(cable.links) + 1) / 2;
      cable.has_direction = false;
    }
    Fabric::Cable second = cable;
    second.links.assign(turn, cable.links.end());
    cable.links.erase(turn, cable.links.end());
    cable.to = second.from = add_implied(fabric, cable.middle);
    fabric.cables.push_back(std::move(second));
  }
}

Levels forest_levels(Fabric& fabric) {
  put_hosts_at_ends(fabric);
  if (fabric.root == none) split_trunks(fabric);
  const auto wiring = graph_of<Undirected>(fabric);
  Levels levels(fabric.devices.size(), none);
  std::vector<bool> seen(fabric.devices.size());
  for (Vertex host = 0; host < levels.size(); ++host) {
    if (!is_host_vertex(fabric, host)) continue;
    levels[host] = 0;
    if (seen[host] || degree(host, wiring) == 0) continue;
    const Vertex root = fabric.root != none
                            ? at(fabric.root)
                            : best_root(neighbours(host, wiring).front(), fabric, wiring);
    const std::vector<Branch> branches = branches_from(root, wiring);
    for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
      seen[branch->lower] = true;
      if (is_host_vertex(fabric, branch->lower)) levels[branch->lower] = 0;
      if (levels[branch->lower] != none)
        levels[branch->upper] = std::max(levels[branch->upper], levels[branch->lower] + 1);
    }
  }
  return levels;
}

bool is_forest(const Undirected& wiring) {
  std::vector<std::size_t> component(num_vertices(wiring));
  std::vector<boost::default_color_type> colours(num_vertices(wiring));
  const std::size_t parts =
      boost::connected_components(wiring, component.data(), boost::color_map(colours.data()));
  return num_edges(wiring) + parts == num_vertices(wiring);
}

/// The fabric with one cable wherever it has several between the same two devices.
Fabric without_twin_cables(Fabric fabric) {
  std::set<std::pair<Fabric::Node, Fabric::Node>> joined;
  std::erase_if(fabric.cables, [&](const Fabric::Cable& cable) {
    return !joined.emplace(std::minmax(cable.from, cable.to)).second;
  });
  return fabric;
}

}  // namespace

std::vector<int> levels_of(Fabric& fabric, Findings& findings) {
  if (fabric.is_directed) return directed_levels(fabric, findings);
  const auto wiring = graph_of<Undirected>(fabric);
  if (is_forest(wiring)) return forest_levels(fabric);

  // A tree with bundled cables is best rooted as a tree, if that adds no switch to it.
  Fabric simple = without_twin_cables(fabric);
  if (is_forest(graph_of<Undirected>(simple))) {
    Levels levels = forest_levels(simple);
    if (levels.size() == fabric.devices.size()) return levels;
  }
  return mesh_levels(fabric);
}

}  // namespace mpitwin::topology

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/formats/dot_syntax.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/reshape.hpp"

namespace mpitwin::topology {
namespace {

std::string attribute_of(const Props& attributes, const std::string& key) {
  const auto entry = attributes.find(key);
  return entry == attributes.end() ? "" : entry->second;
}

/// Whether the node's `type` makes it a host, if it has one.
std::optional<bool> typed_as_host(const DotGraph::Node& node) {
  const std::string type = lower_case(attribute_of(node.attributes, "type"));
  if (type.empty()) return std::nullopt;
  return type == "0" || type == "host" || type == "node";
}

/// CPM keeps a leaf's host name in model_data, bare or as the last field of a Boost text archive.
/// Generated files number their nodes and label them.
std::string dot_name(const DotGraph::Node& node, bool is_host) {
  std::string label = attribute_of(node.attributes, "label");
  const std::string stored = attribute_of(node.attributes, "model_data");
  if (is_host && !label.empty() && label == stored) return label;  // as `to_dot` writes any name
  std::string data(trim(stored));
  if (is_host && data.find("serialization::archive") != std::string::npos)
    return std::string(words_of(data).back());
  if (is_host && !data.empty()) return data;
  return parse_integer(node.id) && !label.empty() && label != "\\N" ? label : node.id;
}

class DotReader {
 public:
  DotReader(DotGraph graph, Findings& findings)
      : graph_(std::move(graph)),
        findings_(findings),
        cabling_(findings),
        above_(graph_.nodes.size()),
        below_(graph_.nodes.size()) {}

  Topology read() && {
    for (const DotGraph::Edge& edge : graph_.edges) {
      above_[edge.tail].insert(edge.head);
      below_[edge.head].insert(edge.tail);
    }
    if (graph_.is_directed && points_down()) {
      std::swap(above_, below_);
      for (DotGraph::Edge& edge : graph_.edges) std::swap(edge.tail, edge.head);
    }
    cabling_.fabric.is_directed = graph_.is_directed;
    cabling_.fabric.must_have_levels = !graph_.is_directed;
    cabling_.fabric.may_be_disjoint = graph_.edges.empty();
    for (std::size_t node = 0; node < graph_.nodes.size(); ++node) add_node(node);
    findings_.stop_if_fatal();
    for (const DotGraph::Edge& edge : graph_.edges) add_edge(edge);
    if (!graph_.is_directed) distrust_mixed_order();
    if (std::ranges::none_of(devices_,
                             [this](Fabric::Node node) { return cabling_.fabric.is_host(node); }) &&
        !graph_.edges.empty())
      findings_.stop(graph_.edges.back().line,
                     "every node lies on a cycle, so none is a host; mark hosts with type=0");
    return std::move(cabling_).finish();
  }

 private:
  /// Edges run from child to parent, unless the hosts, which outnumber the roots, are at their
  /// heads.
  bool points_down() const {
    int at_heads = 0;
    int marked_at_heads = 0;
    for (std::size_t node = 0; node < graph_.nodes.size(); ++node) {
      const int vote = (above_[node].empty() ? 1 : 0) - (below_[node].empty() ? 1 : 0);
      at_heads += vote;
      if (typed_as_host(graph_.nodes[node]) == true) marked_at_heads += vote;
    }
    return (marked_at_heads != 0 ? marked_at_heads : at_heads) > 0;
  }

  /// Which end of an undirected edge comes first means something only if hosts always do, or never.
  void distrust_mixed_order() {
    Fabric& fabric = cabling_.fabric;
    bool some_first = false;
    bool some_last = false;
    for (const Fabric::Cable& cable : fabric.cables) {
      some_first = some_first || fabric.is_host(cable.from);
      some_last = some_last || fabric.is_host(cable.to);
    }
    for (Fabric::Cable& cable : fabric.cables) cable.has_direction = some_first != some_last;
  }

  bool is_host(std::size_t node) const {
    if (const auto typed = typed_as_host(graph_.nodes[node])) return *typed;
    if (graph_.is_directed) return below_[node].empty();
    return above_[node].size() + below_[node].size() <= 1;
  }

  void add_node(std::size_t position) {
    const DotGraph::Node& node = graph_.nodes[position];
    const std::string name = dot_name(node, is_host(position));
    if (!is_host(position)) {
      devices_.push_back(cabling_.fabric.add_switch(name, node.line));
      return;
    }
    if (cabling_.has_host(name))
      findings_.fatal(node.line, fmt::format("the host '{}' is listed twice", name));
    devices_.push_back(cabling_.host(name, node.line));
    const std::string cores = attribute_of(node.attributes, "cores");
    const auto count = cores.empty() ? 1 : parse_count(cores, limits::ranks);
    if (!count)
      findings_.fatal(node.line, fmt::format("cores=\"{}\" is not a count", cores));
    else
      cabling_.details(devices_.back()).cores = *count;
  }

  std::optional<double> quantity(const DotGraph::Edge& edge, const std::string& key) {
    const std::string text = attribute_of(edge.attributes, key);
    if (text.empty()) return std::nullopt;
    const bool is_rate = key == "bandwidth";
    const auto value = is_rate ? parse_rate(text) : parse_seconds(text);
    if (value && (*value > 0 || !is_rate)) return value;
    findings_.fatal(edge.line,
                    fmt::format("{}=\"{}\" is not a positive number with a unit, such as {}", key,
                                text, is_rate ? "100Gbps" : "1us"));
    return std::nullopt;
  }

  void add_edge(const DotGraph::Edge& edge) {
    const Fabric& fabric = cabling_.fabric;
    const Fabric::Node tail = devices_[edge.tail];
    const Fabric::Node head = devices_[edge.head];
    if (tail == head) {
      findings_.fatal(edge.line,
                      fmt::format("a cycle: '{}' is joined to itself", fabric.name_of(tail)));
    } else if (graph_.is_directed && fabric.is_host(head)) {
      findings_.fatal(edge.line, fmt::format("'{}' is a host, but has '{}' below it",
                                             fabric.name_of(head), fabric.name_of(tail)));
    }
    cabling_.connect(tail, head, edge.line, quantity(edge, "bandwidth"), quantity(edge, "latency"));
  }

  DotGraph graph_;
  Findings& findings_;
  Cabling cabling_;
  std::vector<std::set<std::size_t>> above_;
  std::vector<std::set<std::size_t>> below_;
  std::vector<Fabric::Node> devices_;
};

std::string dot_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

}  // namespace

Topology read_dot(std::string_view text, Findings& findings) {
  return DotReader(parse_dot(text, findings), findings).read();
}

std::string to_dot(const Topology& topology) {
  const Topology tree = as_tree(topology);
  // Nodes are numbered, since a switch and a host may share a name.
  const int first_host = count_of(tree.switches());
  std::string nodes;
  std::string edges;
  const auto add_edge = [&](int child, SwitchId parent, const std::vector<LinkId>& uplinks) {
    const Link& link = tree.link(uplinks.front());
    std::vector<std::string> known;
    if (!has_assumed_bandwidth(tree, link))
      known.push_back(fmt::format("bandwidth=\"{}\"", bandwidth_text(link.bandwidth)));
    if (!has_assumed_latency(tree, link))
      known.push_back(fmt::format("latency=\"{}\"", latency_text(link.latency)));
    edges += fmt::format("  {} -> {} [{}];\n", child, parent, join(known, ", "));
  };
  for (SwitchId id = 0; id < first_host; ++id) {
    const Switch& each = tree.switch_at(id);
    nodes += fmt::format("  {} [label={}, type=1, shape=box];\n", id, dot_quoted(each.name));
    if (each.parent != none) add_edge(id, each.parent, each.uplinks);
  }
  for (HostId id = 0; id < count_of(tree.hosts()); ++id) {
    const Host& host = tree.host(id);
    nodes += fmt::format("  {0} [label={1}, type=0, model_data={1}{2}];\n", first_host + id,
                         dot_quoted(host.name),
                         !has_stated_cores(host) ? "" : fmt::format(", cores={}", host.cores));
    add_edge(first_host + id, host.parent, host.uplinks);
  }
  return "digraph cluster {\n  rankdir=BT;\n" + nodes + edges + "}\n";
}

}  // namespace mpitwin::topology

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/topology/findings.hpp"

namespace mpitwin::topology {

/// A graph in Graphviz's language. Boost's reader keeps neither the order of the nodes, which is
/// the order of the hosts, nor their lines. Attribute names are in lower case.
struct DotGraph {
  struct Node {
    std::string id;
    std::size_t line = 0;
    Props attributes;
  };
  struct Edge {
    std::size_t tail = 0;
    std::size_t head = 0;
    std::size_t line = 0;
    Props attributes;
  };

  bool is_directed = false;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

DotGraph parse_dot(std::string_view text, Findings& findings);

}  // namespace mpitwin::topology

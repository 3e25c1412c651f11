#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/topology/findings.hpp"
#include "mpitwin/topology/topology.hpp"

/// What the InfiniBand tools' outputs have in common.
namespace mpitwin::topology {

struct IbPort {
  std::string number;
  /// The other end's `IbNode::id`.
  std::string peer;
  std::string peer_number;
  std::optional<double> bandwidth;
  std::size_t line = 0;
};

struct IbNode {
  enum class Kind { adapter, switch_chip, router };

  Kind kind = Kind::adapter;
  std::string id;
  std::string description;
  std::size_t line = 0;
  std::vector<IbPort> ports;
  /// Set where a listing does not tell which ports are one adapter's, so that each is a node.
  std::string only_port;
};

/// From any tool's word for it, such as "Ca" or "SW".
std::optional<IbNode::Kind> ib_kind(std::string_view word);

/// The data rate, after line coding, of a width and speed such as "4xEDR" or "4x25.78125".
std::optional<double> ib_rate(std::string_view word);

/// Removes from `text` all up to the end of the next `open`...`close`, and returns the inside.
std::optional<std::string> take_between(std::string_view& text, char open, char close);

Topology ib_topology(std::vector<IbNode> nodes, Findings& findings);

}  // namespace mpitwin::topology

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mpitwin/topology/findings.hpp"

/// SimGrid's notation for quantities, and its options.
namespace mpitwin::topology {

enum class Quantity { bandwidth, latency, speed };

struct Measure {
  /// In bytes a second, seconds or flops a second.
  double value = 0;
  bool has_unit = false;
};

/// Nothing if SimGrid would not take `text`.
std::optional<Measure> parse_measure(std::string_view text, Quantity quantity);

std::string policy_name(Sharing sharing);

using Attributes = std::vector<std::pair<std::string_view, std::string>>;
/// Those of the one `<cluster>` that says all about a fat tree, torus or dragonfly. Nothing for any
/// other network, or if its hosts or links are not all alike.
std::optional<Attributes> cluster_attributes(const Topology& topology);

/// Adds one `<prop>` of a `<config>` to `config` in the form that SimGrid 3.32 takes. Returns
/// whether that is the form that it had.
bool add_option(Props& config, const std::string& name, const std::string& value, std::size_t line,
                Findings& findings);

}  // namespace mpitwin::topology

#include "mpitwin/plan/multicast/shape.hpp"

#include <fmt/core.h>

namespace mpitwin::plan {

std::vector<std::string> multicast_algorithm_names() {
  return {"direct", "ring", "tree", "pipelined_tree", "topology_aware", "circulant", "auto"};
}

std::string name_of(MulticastAlgorithm algorithm) {
  return multicast_algorithm_names().at(static_cast<std::size_t>(algorithm));
}

std::string describe(const MulticastShape& shape) {
  return fmt::format("{}{} in {} chunk{}", name_of(shape.algorithm),
                     shape.fan_out > 0 ? fmt::format(" of fan-out {}", shape.fan_out) : "",
                     shape.chunks, shape.chunks == 1 ? "" : "s");
}

}  // namespace mpitwin::plan

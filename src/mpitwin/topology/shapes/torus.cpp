#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

/// Each host owns one link a dimension, to its next neighbour.
class TorusShape : public Shape {
 public:
  explicit TorusShape(std::vector<int> sizes) : sizes_(std::move(sizes)) {
    double hosts = 1;
    for (const int size : sizes_) hosts *= size;
    require_buildable(hosts, hosts * count_of(sizes_));
    host_count = 1;
    for (const int size : sizes_) strides_.push_back(std::exchange(host_count, host_count * size));
  }

  /// One dimension after another.
  Route route(const Topology& topology, HostId from, HostId to) const override {
    from -= first_host;
    to -= first_host;
    Route route;
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
      const int start = coordinate(from, axis);
      const int goal = coordinate(to, axis);
      const int half = sizes_[axis] / 2;
      const bool forward = (goal > start && goal <= start + half) ||
                           (start > half && (start + half) % sizes_[axis] >= goal);
      while (coordinate(from, axis) != goal) {
        const int next = neighbour(from, axis, forward ? 1 : -1);
        cross_limiter(route, from);
        route.push_back(topology.hop(link_of(forward ? from : next, axis), !forward));
        from = next;
      }
    }
    cross_limiter(route, to);
    return route;
  }

 private:
  int coordinate(int host, std::size_t axis) const { return host / strides_[axis] % sizes_[axis]; }

  int neighbour(int host, std::size_t axis, int step) const {
    const int here = coordinate(host, axis);
    return host + ((here + step + sizes_[axis]) % sizes_[axis] - here) * strides_[axis];
  }

  LinkId link_of(int host, std::size_t axis) const {
    return first_link + host * count_of(sizes_) + static_cast<int>(axis);
  }

  Fabric::Node add_network(const Builder& builder) override {
    const Fabric::Node top = builder.fabric.add_switch(name.id);
    for (int host = 0; host < host_count; ++host) {
      Route ways_out;
      for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
        const int next = neighbour(host, axis, 1);
        // A dimension of one has cables that lead nowhere, and no tier of its own.
        const std::size_t named = next != host ? axis : (axis + 1) % sizes_.size();
        add_cable(builder, fmt::format("{}_link_from_{}_to_{}", name.id, host, next),
                  {.from = host,
                   .to = next,
                   .tier = fmt::format("dimension{}", named + 1),
                   .plane = coordinate(host, axis)});
        if (sizes_[axis] == 1) continue;
        ways_out.push_back({link_of(host, axis)});
        ways_out.push_back({link_of(neighbour(host, axis, -1), axis)});
      }
      builder.fabric.connect_parallel(builder.host_nodes[at(host)], top, ways_out);
    }
    return top;
  }

  std::vector<int> sizes_;
  std::vector<int> strides_;
};

}  // namespace

std::shared_ptr<Shape> torus_shape(const ShapeNumbers& numbers) {
  if (numbers.size() != 1 || std::ranges::count(numbers[0], 1) > 1)
    throw InputError("a torus is a list of dimensions, at most one of them 1, such as 4,4,2");
  return std::make_shared<TorusShape>(numbers[0]);
}

}  // namespace mpitwin::topology

#include <fmt/core.h>

#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

/// On level l (the hosts are level 0), the nodes form groups of `width` that all lie over the same
/// `span` hosts. Each group is one switch of the hierarchy.
class FatTreeShape : public Shape {
 public:
  explicit FatTreeShape(std::vector<FatTreeLevel> levels) : levels_(std::move(levels)) {
    double hosts = 1;
    for (const FatTreeLevel& level : levels_) hosts *= level.children;
    double nodes = hosts;
    double links = 0;
    for (const FatTreeLevel& level : levels_) {
      links += nodes * level.parents * level.cables;
      nodes = nodes / level.children * level.parents;
    }
    require_buildable(hosts, links);

    host_count = static_cast<int>(hosts);
    tiers_.push_back({.span = 1, .width = 1});
    for (const FatTreeLevel& level : levels_) {
      const Tier below = tiers_.back();
      const int below_nodes = host_count / below.span * below.width;
      tiers_.push_back(
          {.span = below.span * level.children,
           .width = below.width * level.parents,
           .first_node = below.first_node + below_nodes,
           .first_link = below.first_link + below_nodes * level.parents * level.cables});
    }
    switch_count = tiers_.back().first_node + tiers_.back().width - host_count;
  }

  /// Up by the destination modulo the number of ports, down by the source.
  Route route(const Topology& topology, HostId from, HostId to) const override {
    from -= first_host;
    to -= first_host;
    Route route;
    std::size_t level = 0;
    int member = 0;  // of the group
    for (; level == 0 || from / tiers_[level].span != to / tiers_[level].span; ++level) {
      const FatTreeLevel& step = levels_[level];
      const int port = to / tiers_[level].width % (step.parents * step.cables);
      const int position = position_of(level, from, member);
      cross_limiter(route, tiers_[level].first_node + position);
      route.push_back({link_of(level, position, port % step.parents, port / step.parents)});
      member += port % step.parents * tiers_[level].width;
    }
    for (int port = none; level-- > 0;) {
      const int upper = tiers_[level + 1].first_node + position_of(level + 1, to, member);
      const int parent = member / tiers_[level].width;
      member %= tiers_[level].width;
      port = port_down(level, from, to, port);
      const int cable = port / levels_[level].children;
      route.push_back(
          topology.hop(link_of(level, position_of(level, to, member), parent, cable), true));
      cross_limiter(route, upper);
    }
    cross_limiter(route, to);
    return route;
  }

 private:
  struct Tier {
    int span = 1;
    int width = 1;
    int first_node = 0;
    int first_link = 0;
  };

  int position_of(std::size_t level, int host, int member) const {
    return host / tiers_[level].span * tiers_[level].width + member;
  }

  LinkId link_of(std::size_t level, int position, int parent, int cable) const {
    const FatTreeLevel& step = levels_[level];
    return first_link + tiers_[level].first_link +
           (position * step.parents + parent) * step.cables + cable;
  }

  /// SimGrid first tries the ports after the one that it took on the level above.
  int port_down(std::size_t level, int from, int to, int port_above) const {
    const FatTreeLevel& step = levels_[level];
    const int child = to / tiers_[level].span % step.children;
    for (int cable = 0; port_above != none && cable < step.cables; ++cable) {
      if (cable * step.children + child > port_above) return cable * step.children + child;
    }
    return from % step.cables * step.children + child;
  }

  /// Adds the links that leave one group upwards.
  Route add_uplinks(const Builder& builder, std::size_t level, int group) {
    const auto simgrid_id = [this](int node) {
      return node < host_count ? node : 3 * host_count - 1 - node;
    };
    const Tier& tier = tiers_[level];
    const FatTreeLevel& step = levels_[level];
    const std::string place = level == 0 ? std::string(host_tier) : fmt::format("uplink{}", level);
    Route added;
    for (int member = 0; member < tier.width; ++member) {
      for (int port = 0; port < step.parents * step.cables; ++port) {
        const int lower = tier.first_node + group * tier.width + member;
        const int upper =
            tiers_[level + 1].first_node +
            position_of(level + 1, group * tier.span, member + port / step.cables * tier.width);
        added.push_back({add_cable(builder,
                                   fmt::format("link_from_{}_{}_{}", simgrid_id(lower),
                                               simgrid_id(upper), count_of(cables)),
                                   {.from = lower, .to = upper, .tier = place})});
      }
    }
    return added;
  }

  Fabric::Node add_network(const Builder& builder) override {
    std::vector<Fabric::Node> below = builder.host_nodes;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      std::vector<Fabric::Node> above;
      for (int group = 0; group < count_of(below); ++group) {
        if (group % levels_[level].children == 0) {
          above.push_back(builder.fabric.add_switch(
              level + 1 == levels_.size()
                  ? name.id
                  : fmt::format("{}-level{}-{}", name.id, level + 1, above.size())));
        }
        builder.fabric.connect_parallel(below[at(group)], above.back(),
                                        add_uplinks(builder, level, group));
      }
      below = std::move(above);
    }
    return below.front();
  }

  std::vector<FatTreeLevel> levels_;
  std::vector<Tier> tiers_;
};

}  // namespace

std::shared_ptr<Shape> fat_tree_shape(const ShapeNumbers& numbers) {
  const bool well_formed = numbers.size() == 4 && numbers[0] == std::vector{count_of(numbers[1])} &&
                           numbers[2].size() == numbers[1].size() &&
                           numbers[3].size() == numbers[1].size();
  if (!well_formed) {
    throw InputError(
        "a fat tree is its number of levels and three lists of that length (children, parents, "
        "cables), such as 2;4,4;1,2;1,2");
  }
  std::vector<FatTreeLevel> levels;
  for (std::size_t level = 0; level < numbers[1].size(); ++level)
    levels.push_back({numbers[1][level], numbers[2][level], numbers[3][level]});
  return std::make_shared<FatTreeShape>(std::move(levels));
}

}  // namespace mpitwin::topology

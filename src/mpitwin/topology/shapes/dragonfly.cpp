#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mpitwin/base/error.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

/// Cray's colours: green links join the routers of a chassis, black ones the like-numbered routers
/// of a group's chassis, and a blue one joins router j of group i to router i of group j.
class DragonflyShape : public Shape {
 public:
  explicit DragonflyShape(const Dragonfly& size) : size_(size) {
    const double routers = static_cast<double>(size.groups) * size.chassis * size.routers;
    require_buildable(routers * size.hosts,
                      routers * (size.hosts + (size.routers + size.chassis + 1) / 2.0) +
                          size.groups * (size.groups / 2.0));
    switch_count = static_cast<int>(routers);
    host_count = switch_count * size.hosts;
  }

  bool fits_simgrid() const override { return size_.groups <= size_.routers; }
  void require_simgrid_routes() const override {
    if (fits_simgrid()) return;
    throw InputError(fmt::format(
        "SimGrid cannot route a dragonfly with more groups ({}) than routers in a chassis ({})",
        size_.groups, size_.routers));
  }

  Route route(const Topology& topology, HostId from, HostId to) const override {
    from -= first_host;
    to -= first_host;
    Route route;
    Router here = router_of(from);
    const Router goal = router_of(to);
    const auto cross = [&](LinkId link, bool down, Router next) {
      cross_limiter(route, host_count + number_of(here));
      route.push_back(topology.hop(link, down));
      here = next;
    };
    const auto to_blade = [&](int blade, int chassis) {
      if (here.blade != blade)
        cross(green(here, blade), blade < here.blade, {here.group, chassis, blade});
    };
    const auto to_chassis = [&](int chassis) {
      if (here.chassis != chassis)
        cross(black(here, chassis), chassis < here.chassis, {here.group, chassis, here.blade});
    };

    cross_limiter(route, from);
    route.push_back({first_link + from});
    if (here.group != goal.group) {
      const Router exit = gateway(here.group, goal.group);
      to_blade(exit.blade, here.chassis);
      to_chassis(exit.chassis);
      cross(blue(here.group, goal.group), goal.group < here.group, gateway(goal.group, here.group));
    }
    // SimGrid 3.32 goes on from the first chassis, wherever it was. More groups keep its routes.
    to_blade(goal.blade, router_of(from).group == goal.group ? 0 : here.chassis);
    to_chassis(goal.chassis);
    cross(first_link + to, true, goal);
    cross_limiter(route, to);
    return route;
  }

 private:
  struct Router {
    int group = 0;
    int chassis = 0;
    int blade = 0;
  };

  /// The router of `group` that has the cable to `other`. Further groups go round the routers.
  Router gateway(int group, int other) const {
    return {group, other / size_.routers % size_.chassis, other % size_.routers};
  }

  static int pairs_of(int count) { return count * (count - 1) / 2; }
  /// The place of {a, b} among all pairs of `count` things in lexical order.
  static int pair_number(int a, int b, int count) {
    return pairs_of(count) - pairs_of(count - std::min(a, b)) + std::abs(a - b) - 1;
  }

  Router router_of(int host) const {
    const int router = host / size_.hosts;
    return {router / size_.routers / size_.chassis, router / size_.routers % size_.chassis,
            router % size_.routers};
  }
  int number_of(Router router) const {
    return (router.group * size_.chassis + router.chassis) * size_.routers + router.blade;
  }

  LinkId green(Router from, int blade) const {
    return first_link + host_count + number_of(from) / size_.routers * pairs_of(size_.routers) +
           pair_number(from.blade, blade, size_.routers);
  }
  LinkId black(Router from, int chassis) const {
    const int pair =
        from.group * pairs_of(size_.chassis) + pair_number(from.chassis, chassis, size_.chassis);
    return first_black_ + pair * size_.routers + from.blade;
  }
  LinkId blue(int from, int to) const { return first_blue_ + pair_number(from, to, size_.groups); }

  template <class Visit>
  static void for_pairs(int count, const Visit& visit) {
    for (int a = 0; a < count; ++a) {
      for (int b = a + 1; b < count; ++b) visit(a, b);
    }
  }

  void add_links(const Builder& builder) {
    const auto add = [&](const std::string& stem, Router from, Router to, const char* tier,
                         int parallel) {
      add_cable(
          builder, fmt::format("{}_{}", stem, cables.size()),
          {.from = host_count + number_of(from), .to = host_count + number_of(to), .tier = tier},
          parallel);
    };
    for (int host = 0; host < host_count; ++host) {
      add_cable(
          builder,
          fmt::format("local_link_from_router_{}_to_node_{}_{}", host / size_.hosts,
                      host % size_.hosts, host),
          {.from = host, .to = host_count + host / size_.hosts, .tier = std::string(host_tier)});
    }
    for (int number = 0; number < size_.groups * size_.chassis; ++number) {
      const int group = number / size_.chassis;
      const int chassis = number % size_.chassis;
      for_pairs(size_.routers, [&](int a, int b) {
        add(fmt::format("green_link_in_chassis_{}_between_routers_{}_and_{}", chassis, a, b),
            {group, chassis, a}, {group, chassis, b}, "local1", size_.router_cables);
      });
    }
    first_black_ = first_link + count_of(cables);
    for (int group = 0; group < size_.groups; ++group) {
      for_pairs(size_.chassis, [&](int a, int b) {
        for (int blade = 0; blade < size_.routers; ++blade) {
          add(fmt::format("black_link_in_group_{}_between_chassis_{}_and_{}_blade_{}", group, a, b,
                          blade),
              {group, a, blade}, {group, b, blade}, "local2", size_.chassis_cables);
        }
      });
    }
    first_blue_ = first_link + count_of(cables);
    for_pairs(size_.groups, [&](int a, int b) {
      add(fmt::format("blue_link_between_group_{}_and_{}_routers_{}_and_{}", a, b,
                      number_of(gateway(a, b)), number_of(gateway(b, a))),
          gateway(a, b), gateway(b, a), "global", size_.group_cables);
    });
  }

  /// The links from a router's group (level 0), its chassis (1) or itself (2) to their siblings.
  Route links_to_siblings(Router router, std::size_t level) const {
    Route links;
    for (int group = 0; level == 0 && group < size_.groups; ++group) {
      if (group != router.group) links.push_back({blue(router.group, group)});
    }
    for (int chassis = 0; level == 1 && chassis < size_.chassis; ++chassis) {
      for (int blade = 0; chassis != router.chassis && blade < size_.routers; ++blade)
        links.push_back({black({router.group, router.chassis, blade}, chassis)});
    }
    for (int blade = 0; level == 2 && blade < size_.routers; ++blade) {
      if (blade != router.blade) links.push_back({green(router, blade)});
    }
    return links;
  }

  Fabric::Node add_network(const Builder& builder) override {
    add_links(builder);
    const std::array<const char*, 3> kinds{"group", "chassis", "router"};
    const std::array siblings{size_.groups, size_.chassis, size_.routers};
    const std::array spans{host_count / size_.groups, size_.routers * size_.hosts, size_.hosts};
    std::array<Fabric::Node, 4> path{builder.fabric.add_switch(name.id)};
    for (int host = 0; host < host_count; ++host) {
      for (std::size_t level = 0; level < kinds.size(); ++level) {
        if (host % spans[level] != 0) continue;
        path[level + 1] = path[level];
        if (siblings[level] == 1) continue;
        path[level + 1] = builder.fabric.add_switch(
            fmt::format("{}-{}-{}", name.id, kinds[level], host / spans[level]));
        builder.fabric.connect_parallel(path[level + 1], path[level],
                                        links_to_siblings(router_of(host), level));
      }
      builder.fabric.connect_parallel(builder.host_nodes[at(host)], path.back(),
                                      {{first_link + host}});
    }
    return path.front();
  }

  Dragonfly size_;
  LinkId first_black_ = 0;
  LinkId first_blue_ = 0;
};

}  // namespace

std::shared_ptr<Shape> dragonfly_shape(const ShapeNumbers& numbers) {
  if (numbers.size() != 4 || numbers[0].size() != 2 || numbers[1].size() != 2 ||
      numbers[2].size() != 2 || numbers[3].size() != 1) {
    throw InputError(
        "a dragonfly is its groups, chassis and routers, each with its cables, and then the hosts "
        "of a router, such as 3,4;4,3;5,1;2");
  }
  return std::make_shared<DragonflyShape>(Dragonfly{.groups = numbers[0][0],
                                                    .chassis = numbers[1][0],
                                                    .routers = numbers[2][0],
                                                    .hosts = numbers[3][0],
                                                    .group_cables = numbers[0][1],
                                                    .chassis_cables = numbers[1][1],
                                                    .router_cables = numbers[2][1]});
}

}  // namespace mpitwin::topology

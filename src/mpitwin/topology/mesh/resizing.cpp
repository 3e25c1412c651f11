#include "mpitwin/topology/mesh/resizing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/mesh/rewiring.hpp"
#include "mpitwin/topology/name_maker.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/topology/shapes/shape.hpp"

namespace mpitwin::topology {
namespace {

/// Each cable is like the first of its tier in `source`.
Topology reshaped(const Topology& source, const ShapeNumbers& numbers) {
  if (has_failures(source)) throw InputError("resize the platform before a part of it fails");
  const Shape& old = *source.routing->shape();
  ShapeName name = old.name;
  name.parameters =
      join(transformed(numbers,
                       [](const auto& list) { return fmt::format("{}", fmt::join(list, ",")); }),
           ";");
  const std::shared_ptr<Shape> shape = Shape::named(name);
  if (name.radical.empty()) shape->name.prefix = "node-";
  const std::int64_t first =
      parse_integer(name.radical.substr(0, name.radical.find_first_of("-,"))).value_or(0);
  shape->name.radical = fmt::format("{}-{}", first, first + shape->host_count - 1);

  Topology built = without_network(source);
  Host host = source.host(0);
  for (int number = 0; number < shape->host_count; ++number) {
    host.name = fmt::format("{}{}{}", shape->name.prefix, first + number, name.suffix);
    built.add_host(host);
  }
  build_over_hosts(shape, built, source.link(old.first_link));
  if (old.first_limiter != none)
    shape->add_limiters(built, source.link(old.first_limiter).bandwidth);
  std::map<std::string, LinkId> models;
  for (const Wiring::Cable& cable : old.ends) models.emplace(cable.tier, cable.link);
  for (const Wiring::Cable& cable : shape->ends) {
    if (!models.contains(cable.tier)) continue;
    Link like = source.link(models.at(cable.tier));
    like.name = built.link(cable.link).name;
    built.link(cable.link) = std::move(like);
  }
  copy_loopbacks(source, std::vector<HostId>(at(shape->host_count)), built);
  set_adaptive(built, is_adaptive(source));
  return built;
}

/// Empty if the shape cannot have that count.
std::optional<ShapeNumbers> numbers_with(const ShapeName& name, Part part, int count) {
  ShapeNumbers numbers = shape_numbers(name.parameters);
  const auto product = [](auto first, auto last) {
    return std::accumulate(first, last, 1, std::multiplies());
  };
  int* changed = nullptr;
  int each = 1;
  if (name.kind == "DRAGONFLY" && part != Part::spines) {
    changed = numbers[part == Part::hosts_per_rack ? 3 : 0].data();
    if (part == Part::racks) each = numbers[1][0] * numbers[2][0];
  } else if (name.kind == "FAT_TREE" && part == Part::hosts_per_rack) {
    changed = numbers[1].data();
  } else if (name.kind == "FAT_TREE" && numbers[1].size() > 1) {
    std::vector<int>& list = numbers[part == Part::spines ? 2 : 1];
    changed = &list.back();
    if (part != Part::pods)
      each = product(list.begin() + (part == Part::racks ? 1 : 0), list.end() - 1);
  }
  if (changed == nullptr || count % each != 0) return std::nullopt;
  *changed = count / each;
  return numbers;
}

/// What is dropped or copied as one.
struct Unit {
  /// Parents come first.
  std::vector<SwitchId> groups;
  std::vector<Wiring::Node> nodes;
};

class Regrower {
 public:
  Regrower(const Topology& source, Wiring wiring)
      : source_(source),
        wiring_(std::move(wiring)),
        hierarchy_(source),
        cables_at_(at(wiring_.node_count())),
        boxes_in_(source.switches().size()),
        is_dropped_(at(wiring_.node_count())),
        built_(without_network(source)) {
    for (const Wiring::Cable& cable : wiring_.cables) {
      cables_at_[at(cable.from)].push_back(&cable);
      cables_at_[at(cable.to)].push_back(&cable);
    }
    for (Wiring::Node node = wiring_.host_count; node < wiring_.node_count(); ++node)
      boxes_in_[at(wiring_.box(node).group)].push_back(node);
    names_.reserve(source.hosts());
    names_.reserve(source.switches());
    names_.reserve(wiring_.switches);
  }

  Topology with(Part part, int count) && {
    std::vector<SwitchId> racks = hierarchy_.leaves();
    std::erase_if(racks, [this](SwitchId id) { return hierarchy_.height(id) > 0; });
    const auto alone = [](Wiring::Node node) { return Unit{{}, {node}}; };
    const auto whole = [this](SwitchId id) { return subtree(id); };
    if (part == Part::hosts_per_rack) {
      for (const SwitchId rack : racks) plan(transformed(hierarchy_.hosts_at(rack), alone), count);
    } else if (part == Part::spines) {
      plan(transformed(boxes_in_[Hierarchy::root], alone), count);
    } else {
      plan(transformed(part == Part::racks ? racks : hierarchy_.children(Hierarchy::root), whole),
           count);
    }
    kept_ = add(all_that_stays(), false);
    for (const std::size_t model : copied_) add(models_[model], true);
    return finish(part == Part::hosts_per_rack);
  }

 private:
  /// Where the groups and nodes of a unit went. Switches count down from -2 until all hosts are in.
  struct Image {
    std::map<SwitchId, SwitchId> groups;
    std::map<Wiring::Node, int> nodes;
  };

  Unit subtree(SwitchId top) const {
    Unit unit{{top}, hierarchy_.hosts_under(top)};
    std::ranges::sort(unit.nodes);
    for (std::size_t next = 0; next < unit.groups.size(); ++next) {
      const SwitchId id = unit.groups[next];
      std::ranges::copy(hierarchy_.children(id), std::back_inserter(unit.groups));
      std::ranges::copy(boxes_in_[at(id)], std::back_inserter(unit.nodes));
    }
    return unit;
  }

  void plan(const std::vector<Unit>& units, int count) {
    if (units.empty() || hierarchy_.switch_count() == 1)
      throw InputError("the platform has no such part to copy");
    for (std::size_t i = at(count); i < units.size(); ++i) {
      for (const Wiring::Node node : units[i].nodes) is_dropped_[at(node)] = true;
    }
    for (std::size_t i = units.size(); i < at(count); ++i) {
      copied_.push_back(models_.size() + i % units.size());
      for (const Wiring::Node node : units[i % units.size()].nodes) {
        new_hosts_ += wiring_.is_host(node) ? 1 : 0;
        new_cables_ += count_of(cables_at_[at(node)]) / 2.0;
      }
      require_buildable(wiring_.host_count + new_hosts_, new_cables_);
    }
    models_.insert(models_.end(), units.begin(), units.end());
  }

  /// A switch goes with its last host.
  Unit all_that_stays() const {
    Unit unit;
    std::vector<bool> has_hosts(boxes_in_.size());
    for (HostId host = 0; host < wiring_.host_count; ++host) {
      if (is_dropped_[at(host)]) continue;
      unit.nodes.push_back(host);
      for (SwitchId id = hierarchy_.leaf_of(host); id != none; id = hierarchy_.parent(id))
        has_hosts[at(id)] = true;
    }
    for (SwitchId id = 0; id < hierarchy_.switch_count(); ++id) {
      if (has_hosts[at(id)]) unit.groups.push_back(id);
    }
    for (Wiring::Node node = wiring_.host_count; node < wiring_.node_count(); ++node) {
      if (!is_dropped_[at(node)] && has_hosts[at(wiring_.box(node).group)])
        unit.nodes.push_back(node);
    }
    return unit;
  }

  Image add(const Unit& unit, bool is_copy) {
    Image image;
    const auto group_for = [&](SwitchId id) {
      return id == none ? none : (image.groups.contains(id) ? image : kept_).groups.at(id);
    };
    const auto name_for = [&](const std::string& name) {
      return is_copy ? names_.like(name) : name;
    };
    for (const SwitchId id : unit.groups) {
      const Switch& model = source_.switch_at(id);
      image.groups[id] = built_.add_switch(
          {.name = name_for(model.name), .parent = group_for(model.parent), .props = model.props});
    }
    for (const Wiring::Node node : unit.nodes) {
      if (wiring_.is_host(node)) {
        image.nodes[node] = count_of(hosts_);
        Host& host = hosts_.emplace_back(node, source_.host(node)).second;
        host.name = name_for(host.name);
        host.parent = group_for(host.parent);
        continue;
      }
      const auto& [name, group] = wiring_.box(node);
      const bool is_its_group =
          image.groups.contains(group) && name == source_.switch_at(group).name;
      image.nodes[node] = -2 - count_of(grown_.switches);
      grown_.switches.push_back(
          {is_its_group ? built_.switch_at(group_for(group)).name : name_for(name),
           group_for(group)});
    }
    add_cables(unit, image, is_copy);
    return image;
  }

  void add_cables(const Unit& unit, const Image& image, bool is_copy) {
    const auto node_for = [&](Wiring::Node node) {
      const Image& owner = image.nodes.contains(node) ? image : kept_;
      return owner.nodes.contains(node) ? owner.nodes.at(node) : none;
    };
    for (const Wiring::Node node : unit.nodes) {
      for (const Wiring::Cable* model : cables_at_[at(node)]) {
        if (node != model->from && image.nodes.contains(model->from)) continue;
        Wiring::Cable cable = *model;
        cable.from = node_for(model->from);
        cable.to = node_for(model->to);
        if (cable.from == none || cable.to == none) continue;
        cable.link = built_.add_link(source_.link(model->link));
        cable.has_failed &= !is_copy;
        grown_.cables.push_back(std::move(cable));
      }
    }
  }

  Topology finish(bool orders_by_rack) {
    std::vector<int> order(hosts_.size());
    std::iota(order.begin(), order.end(), 0);
    if (orders_by_rack)
      std::ranges::stable_sort(order, {},
                               [this](int host) { return hosts_[at(host)].second.parent; });
    std::vector<HostId> ids(order.size());
    std::vector<HostId> models;
    for (const int host : order) {
      models.push_back(hosts_[at(host)].first);
      ids[at(host)] = built_.add_host(std::move(hosts_[at(host)].second));
    }
    grown_.host_count = count_of(ids);
    for (Wiring::Cable& cable : grown_.cables) {
      for (Wiring::Node* end : {&cable.from, &cable.to})
        *end = *end >= 0 ? ids[at(*end)] : grown_.host_count - 2 - *end;
    }
    name_cables(grown_, built_);
    copy_loopbacks(source_, models, built_);
    route_over(built_, std::move(grown_));
    set_adaptive(built_, is_adaptive(source_));
    return std::move(built_);
  }

  const Topology& source_;
  Wiring wiring_;
  Hierarchy hierarchy_;
  std::vector<std::vector<const Wiring::Cable*>> cables_at_;
  std::vector<std::vector<Wiring::Node>> boxes_in_;

  std::vector<bool> is_dropped_;
  std::vector<Unit> models_;
  /// Positions in `models_`.
  std::vector<std::size_t> copied_;
  double new_hosts_ = 0;
  double new_cables_ = 0;

  NameMaker names_;
  Image kept_;
  /// Each after its model.
  std::vector<std::pair<HostId, Host>> hosts_;
  Wiring grown_;
  Topology built_;
};

Topology tree_with_pods(const Topology& source, int count) {
  const Topology tree = as_tree(source);
  Wiring wiring{count_of(tree.hosts())};
  for (HostId id = 0; id < wiring.host_count; ++id) {
    const Host& host = tree.host(id);
    wiring.cables.push_back({id, wiring.host_count + host.parent, host.uplinks.front()});
  }
  for (const Switch& each : tree.switches()) {
    if (each.backbone != none) throw InputError("a tree with backbones takes racks, not pods");
    if (each.parent != none)
      wiring.cables.push_back(
          {wiring.node_count(), wiring.host_count + each.parent, each.uplinks.front()});
    wiring.switches.push_back({each.name, count_of(wiring.switches)});
  }
  return as_tree(Regrower(tree, std::move(wiring)).with(Part::pods, count));
}

}  // namespace

Topology with_count_of(const Topology& topology, Part part, int count) {
  if (!is_wired(topology)) {
    if (part == Part::spines) {
      throw InputError(
          "the platform does not list its spines' cables; scale uplink.bandwidth instead");
    }
    if (part == Part::pods && topology.is_tree()) return tree_with_pods(topology, count);
    return part == Part::racks ? resized(topology, count, {}) : resized(topology, {}, count);
  }
  if (const Shape* const shape = topology.routing->shape()) {
    if (const auto numbers = numbers_with(shape->name, part, count))
      return reshaped(topology, *numbers);
  }
  Wiring wiring = wiring_of(topology);
  if (wiring.is_direct()) throw InputError("a torus has only dimensions, such as dimensions=4x4x8");
  const auto is_sideways = [&](const Wiring::Cable& cable) {
    return !sides_of(cable, wiring, topology).to.empty();
  };
  if (part != Part::hosts_per_rack && std::ranges::any_of(wiring.cables, is_sideways)) {
    throw InputError(
        "switches that are cabled side by side take other counts only as whole groups of a "
        "dragonfly from `platform generate`");
  }
  return Regrower(topology, std::move(wiring)).with(part, count);
}

Topology with_dimensions(const Topology& torus, const std::vector<int>& sizes) {
  const Shape* const shape = torus.is_tree() ? nullptr : torus.routing->shape();
  if (shape == nullptr || shape->name.kind != "TORUS")
    throw InputError("only a torus has dimensions");
  return reshaped(torus, {sizes});
}

}  // namespace mpitwin::topology

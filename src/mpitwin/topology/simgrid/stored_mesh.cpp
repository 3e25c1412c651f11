#include "mpitwin/topology/simgrid/stored_mesh.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/host_list.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/mesh/rewiring.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/topology/shapes/shape.hpp"
#include "mpitwin/topology/simgrid/values.hpp"

namespace mpitwin::topology {
namespace {

constexpr int stored_mesh_version = 1;
/// A table of routes grows with the square of the hosts.
constexpr int most_hosts_of_a_standing_table = 128;

std::string mesh_prop(std::string_view name) {
  return fmt::format("{}/{}", stored_mesh_marker, name);
}

bool is_tier_of_a_cable(std::string_view tier) {
  const std::string_view stem = tier.substr(0, tier.find_last_not_of("0123456789") + 1);
  return stem == host_tier || stem == "uplink" || stem == "local" || stem == "global" ||
         stem == "dimension";
}

/// It changes with any edit to the values of a stand-in's cables.
std::pair<double, double> fingerprint_of(const Topology& stand_in) {
  std::set<double> bandwidths;
  std::set<double> latencies;
  std::set<LinkId> loopbacks;
  for (const Host& host : stand_in.hosts()) loopbacks.insert(host.loopback);
  const bool is_cluster = cluster_attributes(stand_in).has_value();
  for (LinkId id = 0; id < count_of(stand_in.links()); ++id) {
    const Link& link = stand_in.link(id);
    if (loopbacks.contains(id) || link.sharing == Sharing::fat_pipe) continue;
    if (is_cluster && id != stand_in.routing->shape()->first_link) continue;
    bandwidths.insert(link.bandwidth);
    latencies.insert(link.latency);
  }
  return {std::reduce(bandwidths.begin(), bandwidths.end()),
          std::reduce(latencies.begin(), latencies.end())};
}

/// A torus with its first cable in every place, a table of a small direct network's routes, or a
/// tree of summed capacities.
Topology simpler_network(const Topology& topology, const Wiring& wiring) {
  const Shape* const shape = topology.routing->shape();
  if (shape != nullptr && wiring.is_direct()) {
    Topology regular = topology;
    regular.routing = std::shared_ptr<const Routing>(topology.routing, shape);
    for (const Wiring::Cable& cable : wiring.cables) {
      regular.link(cable.link) = topology.link(shape->first_link);
      regular.link(cable.link).props.clear();
    }
    if (cluster_attributes(regular)) return regular;
  }
  if (wiring.is_direct() && wiring.host_count <= most_hosts_of_a_standing_table) return topology;

  Topology whole = topology;
  std::map<std::pair<double, double>, LinkId> pipes;
  for (HostId id = 0; id < wiring.host_count; ++id) {
    LinkId& loopback = whole.host(id).loopback;
    if (loopback == none || whole.link(loopback).sharing != Sharing::fat_pipe) continue;
    const Link& link = whole.link(loopback);
    loopback = pipes.try_emplace({link.bandwidth, link.latency}, loopback).first->second;
  }
  // Each host's link is named three times, so its name had better be short.
  for (const Wiring::Cable& cable : wiring.cables) whole.link(cable.link).name.clear();
  return as_tree(whole);
}

/// Rows of a count and the values that so many cables in a row have.
std::string cable_values_text(const Topology& topology, const Wiring& wiring) {
  std::vector<std::pair<int, std::string>> runs;
  const Link* last = nullptr;
  for (const Wiring::Cable& cable : wiring.cables) {
    const Link& link = topology.link(cable.link);
    if (last == nullptr || link.bandwidth != last->bandwidth || link.latency != last->latency ||
        link.sharing != last->sharing || link.props != last->props) {
      runs.emplace_back(
          0, fmt::format("{} {} {} {:d} {:d}", link.bandwidth, link.latency,
                         static_cast<int>(link.sharing), link.props.contains(stated_bandwidth_prop),
                         link.props.contains(stated_latency_prop)));
    }
    ++runs.back().first;
    last = &link;
  }
  return join(
      transformed(runs,
                  [](const auto& run) { return fmt::format("{} {}", run.first, run.second); }),
      ";");
}

void describe_graph(const Topology& topology, const Wiring& wiring, Props& props) {
  const auto store = [&props](const char* name, const auto& items, const auto& text_of) {
    props[mesh_prop(name)] = join(transformed(items, text_of), ";");
  };
  store("groups", topology.switches(), [](const Switch& each) {
    return fmt::format("{},{}", percent_encode(each.name), std::max(each.parent, 0));
  });
  store("hosts", topology.hosts(), [](const Host& host) {
    return fmt::format("{},{}", percent_encode(host.name), host.parent);
  });
  store("switches", wiring.switches, [](const Wiring::Box& box) {
    return fmt::format("{},{}", percent_encode(box.name), box.group);
  });
  const Wiring::Cable* last = nullptr;
  std::string& text = props[mesh_prop("cables")];
  for (const Wiring::Cable& cable : wiring.cables) {
    text += fmt::format("{}{},{}", last == nullptr ? "" : ";", cable.from, cable.to);
    if (last == nullptr || cable.tier != last->tier || cable.plane != last->plane)
      text += fmt::format(",{},{}", cable.tier, cable.plane + 1);
    last = &cable;
  }
}

class StoredMeshReader {
 public:
  StoredMeshReader(const Topology& stand_in, Findings& findings)
      : stand_in_(stand_in), findings_(findings), built_(without_network(stand_in)) {
    std::erase_if(built_.props,
                  [](const auto& prop) { return prop.first.starts_with(stored_mesh_marker); });
    built_.source_loads_in_simgrid = stand_in.source_loads_in_simgrid;
  }

  Topology read() && {
    check_version_and_stand_in();
    const std::shared_ptr<Shape> shape =
        stand_in_.props.contains(mesh_prop("shape")) ? read_shape() : nullptr;
    Wiring wiring = shape ? shape->wiring(built_) : read_graph();
    read_values(wiring);
    for (const Fields& row : rows("failed", 1))
      wiring.cables[at(index(row[0], count_of(wiring.cables)))].has_failed = true;
    copy_loopbacks(stand_in_, models_, built_);
    route_over(built_, std::move(wiring), shape);
    const std::string_view routing = only_row("routing", 1)[0];
    if (routing != "static" && routing != "adaptive") refuse("is neither static nor adaptive");
    set_adaptive(built_, routing == "adaptive");
    return std::move(built_);
  }

 private:
  using Fields = std::vector<std::string_view>;

  [[noreturn]] void refuse(std::string_view reason) const {
    findings_.stop(0, fmt::format("the prop '{}' {}", reading_, reason));
  }

  std::vector<Fields> rows(const char* name, std::size_t least_fields, char separator = ',') {
    const auto found = stand_in_.props.find(reading_ = mesh_prop(name));
    if (found == stand_in_.props.end()) refuse("is missing");
    std::vector<Fields> all;
    for (const std::string_view row : split(found->second, ';')) {
      if (!row.empty() && all.emplace_back(split(row, separator)).size() < least_fields)
        refuse(fmt::format("needs {} fields a row", least_fields));
    }
    return all;
  }

  Fields only_row(const char* name, std::size_t fields) {
    const std::vector<Fields> all = rows(name, fields);
    if (all.size() != 1) refuse("needs one row");
    return all.front();
  }

  int index(std::string_view word, int end) const {
    const auto value = parse_integer(word);
    if (!value || *value < 0 || *value >= end) refuse(fmt::format("cannot hold '{:.60}'", word));
    return static_cast<int>(*value);
  }

  double amount(std::string_view word, double least = 0) const {
    const auto value = parse_number(word);
    if (!value || *value < least) refuse(fmt::format("cannot hold '{:.60}'", word));
    return *value;
  }

  std::string name_in(std::string_view word) const {
    std::string name = percent_decode(word);
    if (name.empty() || fault_in_name(name)) refuse("has a name that cannot be");
    return name;
  }

  void check_version_and_stand_in() {
    const std::string& version = stand_in_.props.at(reading_ = stored_mesh_marker);
    if (amount(version) > stored_mesh_version) refuse("has a later format; use a newer release");
    const Fields stored = only_row("stand_in", 2);
    const auto [bandwidths, latencies] = fingerprint_of(stand_in_);
    if (std::abs(bandwidths - amount(stored[0])) > 1e-9 * bandwidths ||
        std::abs(latencies - amount(stored[1])) > 1e-9 * latencies) {
      findings_.stop(0, fmt::format("its links were edited, but they only stand in for the cables "
                                    "in the prop '{}'; edit those, or use --set",
                                    mesh_prop("values")));
    }
  }

  void add_host(HostId model, SwitchId parent) {
    Host host = stand_in_.host(model);
    host.parent = parent;
    host.uplinks.clear();
    built_.add_host(std::move(host));
    models_.push_back(model);
  }

  std::shared_ptr<Shape> read_shape() {
    const Fields row = only_row("shape", 7);
    std::shared_ptr<Shape> shape;
    try {
      shape =
          Shape::named({name_in(row[0]), percent_decode(row[1]), percent_decode(row[2]),
                        percent_decode(row[3]), percent_decode(row[4]), percent_decode(row[5])});
    } catch (const InputError& error) {
      refuse(fmt::format("is wrong: {}", error.what()));
    }
    if (shape->host_count != count_of(stand_in_.hosts())) refuse("has another number of hosts");
    for (HostId id = 0; id < shape->host_count; ++id) add_host(id, none);
    build_over_hosts(shape, built_, {.bandwidth = 1});
    if (amount(row[6]) > 0) shape->add_limiters(built_, amount(row[6]));
    return shape;
  }

  Wiring read_graph() {
    for (const Fields& row : rows("groups", 2)) {
      const int count = count_of(built_.switches());
      built_.add_switch({name_in(row[0]), count == 0 ? none : index(row[1], count)});
    }
    const int groups = count_of(built_.switches());
    for (const Fields& row : rows("hosts", 2)) {
      const std::optional<HostId> model = stand_in_.find_host(percent_decode(row[0]));
      if (!model) refuse("names a host that the platform lacks");
      add_host(*model, index(row[1], groups));
    }
    if (models_.size() != stand_in_.hosts().size() ||
        std::set(models_.begin(), models_.end()).size() != models_.size())
      refuse("must name each host once");
    Wiring wiring{count_of(models_)};
    for (const Fields& row : rows("switches", 2))
      wiring.switches.push_back({name_in(row[0]), index(row[1], groups)});
    Wiring::Cable cable;
    for (const Fields& row : rows("cables", 2)) {
      if (row.size() == 4) {
        cable.tier = row[2];
        cable.plane = index(row[3], most_cables) - 1;
      }
      if (!is_tier_of_a_cable(cable.tier)) refuse("has a cable without a tier");
      cable.from = index(row[0], wiring.node_count());
      cable.to = index(row[1], wiring.node_count());
      cable.link = built_.add_link({});
      wiring.cables.push_back(cable);
    }
    name_cables(wiring, built_);
    return wiring;
  }

  void read_values(const Wiring& wiring) {
    int done = 0;
    for (const Fields& row : rows("values", 6, ' ')) {
      Link like{.bandwidth = amount(row[1], 1e-9),
                .latency = amount(row[2]),
                .sharing = static_cast<Sharing>(index(row[3], 3))};
      if (index(row[4], 2) == 1) like.props[stated_bandwidth_prop] = "yes";
      if (index(row[5], 2) == 1) like.props[stated_latency_prop] = "yes";
      for (int left = index(row[0], count_of(wiring.cables) - done + 1); left > 0; --left) {
        Link& link = built_.link(wiring.cables[at(done++)].link);
        like.name = std::move(link.name);
        link = like;
      }
    }
    if (done != count_of(wiring.cables)) refuse("has too few cables");
  }

  const Topology& stand_in_;
  Findings& findings_;
  Topology built_;
  /// Each host in the stand-in.
  std::vector<HostId> models_;
  /// The prop at hand.
  std::string reading_;
};

}  // namespace

bool needs_stand_in(const Topology& topology) {
  const bool is_shape = dynamic_cast<const Shape*>(topology.routing.get()) != nullptr;
  return (is_shape || is_mesh(topology)) && !cluster_attributes(topology);
}

std::optional<Topology> stand_in_for_simgrid(const Topology& topology) {
  if (!needs_stand_in(topology)) return std::nullopt;
  const Wiring wiring = wiring_of(topology);
  Topology stand_in = simpler_network(topology, wiring);
  Props& props = stand_in.props;
  props[std::string(stored_mesh_marker)] = std::to_string(stored_mesh_version);
  const auto [bandwidths, latencies] = fingerprint_of(stand_in);
  props[mesh_prop("stand_in")] = fmt::format("{},{}", bandwidths, latencies);
  props[mesh_prop("routing")] = is_adaptive(topology) ? "adaptive" : "static";
  props[mesh_prop("values")] = cable_values_text(topology, wiring);
  std::vector<std::size_t> failed;
  for (std::size_t i = 0; i < wiring.cables.size(); ++i) {
    if (wiring.cables[i].has_failed) failed.push_back(i);
  }
  props[mesh_prop("failed")] = fmt::format("{}", fmt::join(failed, ";"));

  if (const Shape* const shape = topology.routing->shape()) {
    const auto& [id, prefix, suffix, radical, kind, parameters] = shape->name;
    props[mesh_prop("shape")] = fmt::format(
        "{},{}",
        join(
            transformed(std::vector{id, prefix, suffix, radical, kind, parameters}, percent_encode),
            ","),
        shape->first_limiter == none ? 0 : topology.link(shape->first_limiter).bandwidth);
  } else {
    describe_graph(topology, wiring, props);
  }
  return stand_in;
}

Topology with_stored_mesh(Topology read, Findings& findings) {
  if (!read.props.contains(std::string(stored_mesh_marker))) return read;
  return StoredMeshReader(read, findings).read();
}

}  // namespace mpitwin::topology

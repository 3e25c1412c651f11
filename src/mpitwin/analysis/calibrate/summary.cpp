#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/analysis/calibrate/calibrate.hpp"
#include "mpitwin/base/tabular.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/assumed.hpp"

namespace mpitwin::calibrate {
namespace {

/// A large cluster's tables end with a count of the rest.
std::string shortened_table(std::vector<Row> rows) {
  constexpr std::size_t most_rows = 21;
  const std::size_t left_out = rows.size() - std::min(rows.size(), most_rows);
  rows.resize(rows.size() - left_out);
  return to_aligned_text(rows) + (left_out > 0 ? fmt::format("and {} more\n", left_out) : "");
}

std::string levels_table(const twin::Twin& twin) {
  std::vector<Row> rows{{"level", "latency", "bandwidth", "send", "receive", "p99/median"}};
  for (const twin::Level& level : twin.levels) {
    const twin::Cost small = level.cost(8);
    rows.push_back(
        {level.name, format_seconds(small.time), format_rate(level.reference.bandwidth),
         format_seconds(small.send), format_seconds(small.receive),
         level.noise.empty() ? "no noise" : fmt::format("{:.2f}", level.noise_ratio(8, 0.99))});
  }
  return shortened_table(std::move(rows));
}

std::string basis_of_capacity(const twin::LinkKind& kind) {
  if (kind.bandwidth_measured) return "measured";
  return kind.at_least > 0 ? "assumed; at least " + format_rate(kind.at_least) : "assumed";
}

/// A fabric's classes of links.
std::string classes_table(const twin::Twin& twin) {
  std::vector<Row> rows{{"links", "capacity of each", "basis", "latency", "basis"}};
  for (const twin::LinkKind& kind : twin.links) {
    if (kind.tier == "loopback") continue;
    rows.push_back({kind.tier, format_rate(kind.bandwidth), basis_of_capacity(kind),
                    format_seconds(kind.latency), kind.latency_measured ? "measured" : "assumed"});
  }
  return "\n" + shortened_table(std::move(rows));
}

std::string uplinks_table(const topology::Topology& tree, const twin::Twin& twin) {
  const std::vector<double> below = twin::host_bandwidth_below(tree);
  const std::vector<const twin::LinkKind*> kinds = twin::kinds_of_links(twin.links, tree);
  std::vector<Row> rows;
  for (topology::SwitchId id = count_of(below) - 1; id > 0; --id) {
    const topology::LinkId uplink = tree.switch_at(id).uplinks[0];
    const topology::Link& link = tree.link(uplink);
    rows.push_back({tree.switch_at(id).name, format_rate(link.bandwidth),
                    fmt::format("{:.1f}:1", below[at(id)] / link.bandwidth),
                    link.sharing == topology::Sharing::shared ? "half" : "full",
                    basis_of_capacity(*kinds[at(uplink)])});
  }
  if (rows.empty()) return {};
  rows.push_back({"uplink of", "capacity", "oversubscription", "duplex", "basis"});
  std::ranges::reverse(rows);
  return "\n" + shortened_table(std::move(rows));
}

std::string protocol_text(const Protocol& protocol) {
  std::string text;
  for (const ProtocolSwitch& found : protocol.switches) {
    text +=
        fmt::format("protocol switch between {} and {}: time {:+.0f}%\n", format_bytes(found.below),
                    format_bytes(found.above), 100 * (found.step - 1));
  }
  const auto sizes = [](Bytes limit) {
    return limit == 0 ? "none" : "below " + format_bytes(limit);
  };
  return text +
         fmt::format("sends that return early: {}; that travel before their receive: {} ({})\n",
                     sizes(protocol.buffered_limit), sizes(protocol.eager_limit),
                     protocol.measured ? "measured" : "inferred");
}

std::string node_text(const twin::Node& node) {
  return fmt::format("the ranks of a host copy {} together ({})\n",
                     format_rate(node.memory_bandwidth), node.is_measured ? "measured" : "assumed");
}

std::string algorithms_table(const std::vector<IdentifiedRange>& ranges) {
  if (ranges.empty()) return {};
  const auto factors = [](double least, double most) {
    if (least == most) return least == 1 ? "none" : fmt::format("{:.2f}x", least);
    return fmt::format("{:.2f} to {:.2f}x", least, most);
  };
  constexpr std::array measures{"", " a node", " in all"};
  std::vector<Row> rows{
      {"collective", "sizes", "algorithm", "correction within nodes", "between", "fit alike"}};
  for (const IdentifiedRange& range : ranges) {
    rows.push_back({std::string(name_of(range.collective)),
                    format_bytes(range.first) +
                        (range.last > range.first ? " to " + format_bytes(range.last) : "") +
                        measures.at(static_cast<std::size_t>(range.measure)),
                    range.algorithm, factors(range.least.within, range.most.within),
                    factors(range.least.between, range.most.between), join(range.alike, ", ")});
  }
  return "\n" + to_aligned_text(rows) + "\n";
}

}  // namespace

std::string summary_text(const Calibration& calibration) {
  const twin::Twin& twin = calibration.twin;
  std::string text =
      fmt::format("A twin of {} hosts, fitted on {} series from {} to {}. Times are for 8 B.\n\n",
                  calibration.platform.hosts().size(), twin.fitted.size(),
                  format_bytes(twin.smallest_size), format_bytes(twin.largest_size));
  text += levels_table(twin) +
          (calibration.platform.is_tree() ? uplinks_table(calibration.platform, twin)
                                          : classes_table(twin)) +
          "\n";
  const topology::Host& host = calibration.platform.host(0);
  text += topology::has_stated_cores(host)
              ? fmt::format("cores of a host: {}\n", host.cores)
              : "cores of a host: one for each rank, unless --cores says otherwise\n";
  if (twin.node) text += node_text(*twin.node);
  text += protocol_text(calibration.protocol);
  if (twin.burst > 0) {
    text += fmt::format("links are shaped: an idle one passes {} at once\n",
                        format_bytes(static_cast<Bytes>(twin.burst)));
  }
  text += algorithms_table(calibration.algorithms);
  for (const std::string& note : calibration.notes) text += fmt::format("note: {}\n", note);
  return text;
}

}  // namespace mpitwin::calibrate

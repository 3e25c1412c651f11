#include "mpitwin/topology/formats/infiniband.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::topology {
namespace {

struct IbSpeed {
  std::string_view name;
  /// Gigabits a second on one lane, before and after line coding.
  double signalling;
  double data;
};

constexpr std::array<IbSpeed, 9> ib_speeds{{{"sdr", 2.5, 2},
                                            {"ddr", 5, 4},
                                            {"qdr", 10, 8},
                                            {"fdr10", 10.3125, 10},
                                            {"fdr", 14.0625, 14.0625 * 64 / 66},
                                            {"edr", 25.78125, 25},
                                            {"hdr", 53.125, 50},
                                            {"ndr", 106.25, 100},
                                            {"xdr", 212.5, 200}}};

bool names_an_adapter(std::string_view word) {
  for (const std::string_view stem : {"HCA-", "mlx4_", "mlx5_", "hfi1_", "qib", "mthca"}) {
    if (word.starts_with(stem) && parse_integer(word.substr(stem.size()))) return true;
  }
  return false;
}

/// "node1 mlx5_0" tells a host; a vendor's default, or one set before the host had a name, does
/// not.
std::string host_name_in(const std::string& description) {
  const std::vector<std::string_view> words = words_of(description);
  if (words.empty() || words.size() > 2 || !is_plain_name(words[0])) return "";
  if (words.size() == 1 && (description.starts_with(' ') || names_an_adapter(words[0]))) return "";
  const std::string name(words[0]);
  const bool is_model = name.size() > 2 && name.starts_with("MT") && parse_integer(name.substr(2));
  return is_model || name.starts_with("localhost") ? "" : name;
}

/// Managed switches call themselves "MF0;NAME:MODEL/U1".
std::string switch_name_in(const IbNode& node) {
  std::string_view description = node.description;
  std::string name = take_between(description, ';', ':').value_or("");
  if (!name.empty()) return name;
  return is_plain_name(node.description) ? node.description : node.id;
}

class IbReader {
 public:
  explicit IbReader(Findings& findings) : findings_(findings), cabling_(findings) {}

  Topology read(std::vector<IbNode> nodes) && {
    for (const IbNode& node : nodes) ++descriptions_[{node.description, node.only_port}];
    // The file is in the order of discovery, which changes from run to run.
    std::ranges::stable_sort(nodes, {}, [](const IbNode& node) {
      return std::tuple(host_name_in(node.description).empty(), node.description, node.id);
    });
    for (const IbNode& node : nodes) add(node);
    for (const IbNode& node : nodes) {
      for (const IbPort& port : node.ports) {
        std::optional<double>& rate = unconnected_[cable_at(node, port)];
        if (!rate) rate = port.bandwidth;
      }
    }
    for (const IbNode& node : nodes) {
      for (const IbPort& port : node.ports) connect(node, port);
    }
    const auto tell = [this](int count, const char* what) {
      if (count > 0) findings_.remark(0, fmt::format("{} {}", count, what));
    };
    tell(unnamed_, "adapters do not tell their host's name: each is a host named by its GUID");
    tell(further_adapters_, "adapters are further ones of a host, whose bandwidth is their sum");
    tell(left_out_, "routers and switches' aggregation nodes are left out");
    tell(loops_, "cables join a switch to itself, and are left out");
    return std::move(cabling_).finish();
  }

 private:
  /// A node and a port.
  using End = std::pair<std::string, std::string>;

  void add(const IbNode& node) {
    const auto [entry, is_new] = devices_.emplace(node.id, none);
    if (!is_new) {
      findings_.fatal(node.line, fmt::format("'{}' is described twice", node.id));
    } else if (node.kind == IbNode::Kind::switch_chip) {
      entry->second = cabling_.fabric.add_switch(switch_name_in(node), node.line);
    } else if (node.kind == IbNode::Kind::router ||
               node.description.ends_with("Aggregation Node")) {
      ++left_out_;
    } else {
      const std::string name = descriptions_[{node.description, node.only_port}] == 1
                                   ? host_name_in(node.description)
                                   : "";
      unnamed_ += name.empty() ? 1 : 0;
      further_adapters_ += cabling_.has_host(name) ? 1 : 0;
      entry->second = cabling_.host(name.empty() ? node.id : name, node.line);
    }
  }

  /// Both ends list a cable, and this is the same for both.
  static End cable_at(const IbNode& node, const IbPort& port) {
    return std::min(End(node.id, port.number), End(port.peer, port.peer_number));
  }

  void connect(const IbNode& node, const IbPort& port) {
    const auto cable = unconnected_.extract(cable_at(node, port));
    if (!cable) return;
    const auto peer = devices_.find(port.peer);
    if (peer == devices_.end()) {
      findings_.repaired(port.line,
                         fmt::format("'{}' is never described, so it is left out; is the "
                                     "file cut off?",
                                     port.peer));
      return;
    }
    const Fabric::Node own = devices_.at(node.id);
    if (own == none || peer->second == none) return;
    if (own == peer->second) {
      ++loops_;
      return;
    }
    cabling_.connect(own, peer->second, port.line, cable.mapped());
    cabling_.fabric.cables.back().has_direction = false;
  }

  Findings& findings_;
  Cabling cabling_;
  std::map<std::pair<std::string, std::string>, int> descriptions_;
  std::map<std::string, Fabric::Node> devices_;
  /// Each with the first rate that one of its ends states.
  std::map<End, std::optional<double>> unconnected_;
  int unnamed_ = 0;
  int further_adapters_ = 0;
  int left_out_ = 0;
  int loops_ = 0;
};

}  // namespace

std::optional<IbNode::Kind> ib_kind(std::string_view word) {
  const std::string kind = lower_case(word);
  if (kind == "ca") return IbNode::Kind::adapter;
  if (kind == "sw" || kind == "switch") return IbNode::Kind::switch_chip;
  if (kind == "rt" || kind == "router") return IbNode::Kind::router;
  return std::nullopt;
}

std::optional<double> ib_rate(std::string_view word) {
  const std::string lower = lower_case(word);
  const std::size_t times = lower.find('x');
  const auto lanes = parse_count(lower.substr(0, times), 12);
  if (!lanes || times == std::string::npos) return std::nullopt;
  const std::string speed = lower.substr(times + 1);
  for (const IbSpeed& known : ib_speeds) {
    if (speed == known.name || parse_number(speed) == known.signalling)
      return *lanes * known.data * 1e9 / 8;
  }
  return std::nullopt;
}

std::optional<std::string> take_between(std::string_view& text, char open, char close) {
  const std::size_t start = text.find(open);
  const std::size_t end = start == std::string_view::npos ? start : text.find(close, start + 1);
  if (end == std::string_view::npos) return std::nullopt;
  std::string inside(text.substr(start + 1, end - start - 1));
  text.remove_prefix(end + 1);
  return inside;
}

Topology ib_topology(std::vector<IbNode> nodes, Findings& findings) {
  return IbReader(findings).read(std::move(nodes));
}

}  // namespace mpitwin::topology

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::topology {
namespace {

struct IbPort {
  std::string number;
  std::string peer;
  std::string peer_number;
  std::optional<double> bandwidth;
  std::size_t line = 0;
};

struct IbNode {
  /// "switch", "ca" or "rt".
  std::string kind;
  std::string id;
  std::string description;
  std::size_t line = 0;
  std::vector<IbPort> ports;
};

/// Removes from `text` all up to the end of the next `open`...`close`, and returns the inside.
std::optional<std::string> take_between(std::string_view& text, char open, char close) {
  const std::size_t start = text.find(open);
  const std::size_t end = start == std::string_view::npos ? start : text.find(close, start + 1);
  if (end == std::string_view::npos) return std::nullopt;
  std::string inside(text.substr(start + 1, end - start - 1));
  text.remove_prefix(end + 1);
  return inside;
}

/// Such as: Switch 36 "S-0002c9" # "leaf 1" base port 0 lid 6 lmc 0
std::optional<IbNode> parse_ib_node(std::string_view text, std::size_t line) {
  const std::vector<std::string_view> words = words_of(text);
  if (words.size() < 3 || !parse_integer(words[1])) return std::nullopt;
  const std::string kind = lower_case(words[0]);
  const auto id = take_between(text, '"', '"');
  if (!id || (kind != "switch" && kind != "ca" && kind != "rt")) return std::nullopt;
  return IbNode{kind, *id, take_between(text, '"', '"').value_or(""), line};
}

/// The data rate, after line coding, of a width and speed such as 4xEDR.
std::optional<double> ib_rate(std::string_view word) {
  const std::map<std::string, double> gigabits_a_lane{
      {"sdr", 2},  {"ddr", 4},  {"qdr", 8},   {"fdr10", 10}, {"fdr", 14.0625 * 64 / 66},
      {"edr", 25}, {"hdr", 50}, {"ndr", 100}, {"xdr", 200}};
  const std::string lower = lower_case(word);
  const std::size_t times = lower.find('x');
  const auto lanes = parse_integer(lower.substr(0, times));
  const auto speed = gigabits_a_lane.find(lower.substr(times + 1));
  if (!lanes || *lanes < 1 || speed == gigabits_a_lane.end()) return std::nullopt;
  return static_cast<double>(*lanes) * speed->second * 1e9 / 8;
}

/// Such as: [22] "H-0008f1"[1](8f1) # "node1 HCA-1" lid 4 4xEDR
std::optional<IbPort> parse_ib_port(std::string_view text, std::size_t line) {
  const auto number = take_between(text, '[', ']');
  const auto peer = take_between(text, '"', '"');
  const auto peer_number = take_between(text, '[', ']');
  if (!number || !peer || !peer_number) return std::nullopt;
  IbPort port{*number, *peer, *peer_number, std::nullopt, line};
  for (const std::string_view word : words_of(text.substr(text.rfind('"') + 1))) {
    if (!port.bandwidth) port.bandwidth = ib_rate(word);
  }
  return port;
}

/// Other lines are headings, identifiers and the tool's warnings.
std::vector<IbNode> parse_ib_nodes(std::string_view text, Findings& findings) {
  std::vector<IbNode> nodes;
  std::size_t line = 0;
  for (const std::string_view whole : lines_of(text)) {
    const std::string_view content = trim(whole);
    ++line;
    if (auto node = parse_ib_node(content, line)) {
      nodes.push_back(std::move(*node));
    } else if (content.starts_with('[') && !nodes.empty()) {
      if (auto port = parse_ib_port(content, line))
        nodes.back().ports.push_back(std::move(*port));
      else
        findings.repaired(line, "this port's line is incomplete, and is skipped");
    }
  }
  return nodes;
}

/// "node1 mlx5_0" tells a host; a vendor's default, or one set before the host had a name, does
/// not.
std::string host_name_in(const std::string& description) {
  const std::vector<std::string_view> words = words_of(description);
  if (words.empty() || words.size() > 2 || !is_plain_name(words[0])) return "";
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
    for (const IbNode& node : nodes) ++descriptions_[node.description];
    // The file is in the order of discovery, which changes from run to run.
    std::ranges::stable_sort(nodes, {}, [](const IbNode& node) {
      return std::tuple(host_name_in(node.description).empty(), node.description, node.id);
    });
    for (const IbNode& node : nodes) add(node);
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
  void add(const IbNode& node) {
    const auto [entry, is_new] = devices_.emplace(node.id, none);
    if (!is_new) {
      findings_.fatal(node.line, fmt::format("'{}' is described twice", node.id));
    } else if (node.kind == "switch") {
      entry->second = cabling_.fabric.add_switch(switch_name_in(node), node.line);
    } else if (node.kind == "rt" || node.description.ends_with("Aggregation Node")) {
      ++left_out_;
    } else {
      const std::string name =
          descriptions_[node.description] == 1 ? host_name_in(node.description) : "";
      unnamed_ += name.empty() ? 1 : 0;
      further_adapters_ += cabling_.has_host(name) ? 1 : 0;
      entry->second = cabling_.host(name.empty() ? node.id : name, node.line);
    }
  }

  /// Both ends list a cable; where they disagree on its rate, the first one counts.
  void connect(const IbNode& node, const IbPort& port) {
    const std::pair here(node.id, port.number);
    const std::pair there(port.peer, port.peer_number);
    if (!cabled_.insert(std::min(here, there)).second) return;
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
    cabling_.connect(own, peer->second, port.line, port.bandwidth);
    cabling_.fabric.cables.back().has_direction = false;
  }

  Findings& findings_;
  Cabling cabling_;
  std::map<std::string, int> descriptions_;
  std::map<std::string, Fabric::Node> devices_;
  std::set<std::pair<std::string, std::string>> cabled_;
  int unnamed_ = 0;
  int further_adapters_ = 0;
  int left_out_ = 0;
  int loops_ = 0;
};

}  // namespace

bool looks_like_ibnetdiscover(std::string_view text) {
  return std::ranges::any_of(
      lines_of(text), [](std::string_view line) { return parse_ib_node(line, 0).has_value(); });
}

Topology read_ibnetdiscover(std::string_view text, Findings& findings) {
  return IbReader(findings).read(parse_ib_nodes(text, findings));
}

}  // namespace mpitwin::topology

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/formats/infiniband.hpp"

/// The listings that have a line for each port: `ibnetdiscover -p` and iblinkinfo.
namespace mpitwin::topology {
namespace {

/// One end of a cable, in a listing that has a line for each port.
struct ListedEnd {
  IbNode::Kind kind = IbNode::Kind::adapter;
  std::string guid;
  std::string lid;
  std::string port;
  std::string description;
};

struct ListedPort {
  ListedEnd own;
  /// Unless the port is down.
  std::optional<ListedEnd> peer;
  std::optional<double> bandwidth;
  std::size_t line = 0;
};

bool is_guid(std::string_view word) {
  return word.size() == 18 && word.starts_with("0x") &&
         word.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string_view::npos;
}

/// A device's id is as in the whole output of ibnetdiscover.
std::string ib_id_of(const ListedEnd& end) {
  const char* const letter = end.kind == IbNode::Kind::switch_chip ? "S" : "H";
  if (end.guid.empty()) return fmt::format("{}-lid{}", letter, end.lid);
  return fmt::format("{}-{}", letter, lower_case(end.guid.substr(2)));
}

Topology listed_topology(const std::vector<ListedPort>& ports, Findings& findings) {
  std::vector<IbNode> nodes;
  std::map<std::string, std::size_t> positions;
  const auto node_at = [&](const ListedEnd& end, std::size_t line) -> IbNode& {
    const auto [entry, is_new] = positions.emplace(ib_id_of(end), nodes.size());
    if (is_new) nodes.push_back({end.kind, entry->first, end.description, line, {}, end.port});
    return nodes[entry->second];
  };
  for (const auto& [own, peer, bandwidth, line] : ports) {
    if (!peer) continue;
    const std::string peer_id = node_at(*peer, line).id;
    node_at(own, line).ports.push_back({own.port, peer_id, peer->port, bandwidth, line});
  }
  return ib_topology(std::move(nodes), findings);
}

void report_incomplete_port(std::size_t line, Findings& findings) {
  findings.repaired(line, "this port's line is incomplete, and is skipped");
}

/// Such as the words from `first` on in: SW 1 22 0x0002c90300001000
std::optional<ListedEnd> parse_ports_end(const std::vector<std::string_view>& words,
                                         std::size_t first) {
  if (words.size() < first + 4 || !is_guid(words[first + 3])) return std::nullopt;
  const auto kind = ib_kind(words[first]);
  if (!kind) return std::nullopt;
  return ListedEnd{*kind, std::string(words[first + 3]), std::string(words[first + 1]),
                   std::string(words[first + 2])};
}

/// Such as: SW 1 22 0x...1000 4x HDR - CA 100 1 0x...2000 ( 'leaf1' - 'node1 HCA-1' )
std::optional<ListedPort> parse_ports_line(std::string_view text, std::size_t line,
                                           Findings& findings) {
  const std::vector<std::string_view> words = words_of(text);
  const auto own = parse_ports_end(words, 0);
  if (!own) {
    if (text.find("' - '") != text.npos) report_incomplete_port(line, findings);
    return std::nullopt;
  }
  ListedPort port{.own = *own, .peer = parse_ports_end(words, 7), .line = line};
  if (!port.peer && trim(text).ends_with('\'')) return port;

  constexpr std::string_view between = "' - '";
  const std::size_t start = text.find('\'') + 1;
  const std::size_t middle = text.find(between, start);
  const std::size_t end = text.rfind("' )");
  if (!port.peer || std::max(middle, end) == text.npos || end < middle + between.size()) {
    report_incomplete_port(line, findings);
    return std::nullopt;
  }
  port.own.description = text.substr(start, middle - start);
  port.peer->description = text.substr(0, end).substr(middle + between.size());
  port.bandwidth = ib_rate(fmt::format("{}{}", words[4], words[5]));
  return port;
}

/// Such as: [0x...2000] ["name"] 100 1[  ] ["name"]
std::optional<ListedEnd> parse_link_end(std::string_view text) {
  ListedEnd end;
  std::string numbers(text);
  if (const std::size_t open = text.find('"'); open != text.npos) {
    const std::size_t close = text.rfind('"');
    if (close == open) return std::nullopt;
    end.description = trim(text.substr(open + 1, close - open - 1));
    numbers.erase(open, close - open + 1);
  }
  const std::size_t bracket = numbers.find('[');
  const std::vector<std::string_view> words =
      words_of(std::string_view(numbers).substr(0, bracket));
  if (bracket == numbers.npos || words.size() < 2) return std::nullopt;
  end.port = words.back();
  end.lid = words[words.size() - 2];
  if (words.size() > 2 && is_guid(words[words.size() - 3])) end.guid = words[words.size() - 3];
  return parse_integer(end.lid) && parse_integer(end.port) ? std::optional(end) : std::nullopt;
}

/// Such as: 4X 10.0 Gbps (FDR10) Active/ LinkUp
std::optional<double> link_state_rate(std::string_view state) {
  const std::vector<std::string_view> words = words_of(state);
  if (words.size() < 2) return std::nullopt;
  const bool is_fdr10 = state.find("FDR10") != state.npos;
  return ib_rate(fmt::format("{}{}", words[0], is_fdr10 ? "FDR10" : words[1]));
}

/// Such as "Switch: 0x...1000 leaf1:" or "CA: node1 HCA-1:". Old versions omit the first colon.
std::optional<ListedEnd> parse_link_heading(std::string_view text) {
  const std::size_t gap = text.find_first_of(": ");
  const auto kind = ib_kind(text.substr(0, gap));
  if (!kind || !text.ends_with(':') || gap + 1 == text.size()) return std::nullopt;
  text = trim(text.substr(0, text.size() - 1).substr(gap + 1));
  const std::string_view guid = is_guid(text.substr(0, 18)) ? text.substr(0, 18) : "";
  return ListedEnd{.kind = *kind,
                   .guid = std::string(guid),
                   .description = std::string(trim(text.substr(guid.size())))};
}

/// iblinkinfo gives a device's kind and GUID in a heading, and a peer only by LID and description.
/// With --line it has no headings, and so no kinds, but all GUIDs.
class LinkInfoReader {
 public:
  explicit LinkInfoReader(Findings& findings) : findings_(findings) {}

  std::vector<ListedPort> read(std::string_view text) && {
    std::size_t line = 0;
    for (const std::string_view content : lines_of(text)) read_line(trim(content), ++line);
    if (!heading_) find_switches();
    find_peers();
    return std::move(ports_);
  }

 private:
  void read_line(std::string_view text, std::size_t line) {
    const std::size_t state = text.find("==(");
    if (state == text.npos) {
      if (const auto heading = parse_link_heading(text)) heading_ = heading;
      return;
    }
    const std::size_t arrow = text.find("==>", state);
    auto own = parse_link_end(text.substr(0, state));
    if (!own || arrow == text.npos || (own->guid.empty() && (!heading_ || heading_->guid.empty())))
      return report_incomplete_port(line, findings_);
    if (heading_) {
      own->kind = heading_->kind;
      own->description = heading_->description;
      if (own->guid.empty()) own->guid = heading_->guid;
    }
    const std::string_view far = text.substr(arrow + 3);
    const bool is_whole = std::ranges::count(far, '"') > 1;
    if (!is_whole) report_incomplete_port(line, findings_);
    ports_.push_back({*own, is_whole ? parse_link_end(far) : std::nullopt,
                      link_state_rate(text.substr(state + 3, arrow - state - 3)), line});
  }

  static bool describes_a_switch(const std::string& description) {
    const std::string lower = lower_case(description);
    return lower.starts_with("mf0;") || lower.find("switch") != lower.npos ||
           lower.starts_with("quantum") || lower.starts_with("infiniscale");
  }

  /// Each port of an adapter has a GUID of its own, and those of a switch share one.
  void find_switches() {
    std::map<std::string, std::set<std::string>> ports_of;
    for (const ListedPort& port : ports_) {
      ports_of[port.own.guid].insert(port.own.port);
      if (port.peer) ports_of[port.peer->guid].insert(port.peer->port);
    }
    const auto settle = [&ports_of](ListedEnd& end) {
      if (ports_of[end.guid].size() > 1 || describes_a_switch(end.description))
        end.kind = IbNode::Kind::switch_chip;
    };
    for (ListedPort& port : ports_) {
      settle(port.own);
      if (port.peer) settle(*port.peer);
    }
  }

  void find_peers() {
    std::map<std::pair<std::string, std::string>, const ListedEnd*> listed;
    bool lists_adapters = false;
    for (const ListedPort& port : ports_) {
      if (!port.peer || !port.peer->guid.empty()) continue;
      lists_adapters |= port.own.kind == IbNode::Kind::adapter;
      const auto entry = listed.emplace(std::pair(port.own.lid, port.own.description), &port.own);
      if (entry.first->second->guid == port.own.guid) continue;
      findings_.stop(port.line, fmt::format("two devices have the LID {} and the same description, "
                                            "so their cables cannot be told apart; run iblinkinfo "
                                            "with --line",
                                            port.own.lid));
    }
    for (ListedPort& port : ports_) {
      if (!port.peer || !port.peer->guid.empty()) continue;
      const auto found = listed.find({port.peer->lid, port.peer->description});
      if (found != listed.end()) {
        port.peer->kind = found->second->kind;
        port.peer->guid = found->second->guid;
      } else if (lists_adapters || describes_a_switch(port.peer->description)) {
        findings_.repaired(port.line, fmt::format("'{:.64}' is never described, so it is left out; "
                                                  "is the file cut off?",
                                                  port.peer->description));
        port.peer.reset();
      }
    }
  }

  Findings& findings_;
  std::optional<ListedEnd> heading_;
  std::vector<ListedPort> ports_;
};

}  // namespace

bool looks_like_ib_ports(std::string_view text) {
  return std::ranges::any_of(lines_of(text), [](std::string_view line) {
    return parse_ports_end(words_of(line), 0).has_value();
  });
}

Topology read_ib_ports(std::string_view text, Findings& findings) {
  std::vector<ListedPort> ports;
  std::size_t line = 0;
  for (const std::string_view content : lines_of(text)) {
    if (auto port = parse_ports_line(content, ++line, findings)) ports.push_back(std::move(*port));
  }
  return listed_topology(ports, findings);
}

bool looks_like_iblinkinfo(std::string_view text) { return text.find("==(") != text.npos; }

Topology read_iblinkinfo(std::string_view text, Findings& findings) {
  return listed_topology(LinkInfoReader(findings).read(text), findings);
}

}  // namespace mpitwin::topology

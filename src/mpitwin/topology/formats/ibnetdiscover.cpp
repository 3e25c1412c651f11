#include <algorithm>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/formats/infiniband.hpp"

namespace mpitwin::topology {
namespace {

/// Such as: Switch 36 "S-0002c9" # "leaf 1" base port 0 lid 6 lmc 0
std::optional<IbNode> parse_ib_node(std::string_view text, std::size_t line) {
  const std::vector<std::string_view> words = words_of(text);
  if (words.size() < 3 || !parse_integer(words[1])) return std::nullopt;
  const auto kind = ib_kind(words[0]);
  const auto id = take_between(text, '"', '"');
  if (!id || !kind) return std::nullopt;
  return IbNode{*kind, *id, take_between(text, '"', '"').value_or(""), line};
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

}  // namespace

bool looks_like_ibnetdiscover(std::string_view text) {
  return std::ranges::any_of(
      lines_of(text), [](std::string_view line) { return parse_ib_node(line, 0).has_value(); });
}

Topology read_ibnetdiscover(std::string_view text, Findings& findings) {
  return ib_topology(parse_ib_nodes(text, findings), findings);
}

}  // namespace mpitwin::topology

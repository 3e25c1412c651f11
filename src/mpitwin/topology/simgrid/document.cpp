#include "mpitwin/topology/simgrid/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <set>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::topology {
namespace {

using Words = std::vector<std::string_view>;

struct TagRule {
  Words required;
  Words optional;
  /// SimGrid acts on these, and a rewritten platform does not have them.
  Words unkept;
  /// In the order that SimGrid insists on, from one ';' to the next.
  std::vector<Words> children;
};

TagRule tag_rule(std::string_view required, std::string_view optional = "",
                 std::string_view unkept = "", std::string_view children = "") {
  TagRule rule{words_of(required), words_of(optional), words_of(unkept)};
  for (const std::string_view stage : split(children, ';'))
    rule.children.push_back(words_of(stage));
  return rule;
}

const std::map<std::string_view, TagRule>& tag_rules() {
  static const std::map<std::string_view, TagRule> rules{
      {"platform", tag_rule("", "version", "", "config; zone cluster trace trace_connect; actor")},
      {"config", tag_rule("", "id", "", "prop")},
      {"prop", tag_rule("id value")},
      {"zone", tag_rule("id routing", "", "",
                        "prop; zone cluster cabinet host router link backbone host_link trace "
                        "trace_connect; route zoneRoute bypassRoute bypassZoneRoute")},
      {"cluster", tag_rule("id prefix suffix radical speed bw lat",
                           "core sharing_policy topology topo_parameters bb_bw bb_lat "
                           "bb_sharing_policy router_id limiter_link loopback_bw loopback_lat",
                           "", "prop")},
      {"cabinet", tag_rule("id prefix suffix radical speed bw lat")},
      {"host", tag_rule("id speed", "core pstate coordinates",
                        "speed_file availability_file state_file", "prop disk")},
      {"router", tag_rule("id", "coordinates")},
      {"link", tag_rule("id bandwidth", "latency sharing_policy",
                        "bandwidth_file latency_file state_file", "prop")},
      {"backbone", tag_rule("id bandwidth latency")},
      {"host_link", tag_rule("id up down")},
      {"route", tag_rule("src dst", "symmetrical", "", "link_ctn")},
      {"zoneRoute", tag_rule("src dst gw_src gw_dst", "symmetrical", "", "link_ctn")},
      {"bypassRoute", tag_rule("src dst", "", "", "link_ctn")},
      {"bypassZoneRoute", tag_rule("src dst gw_src gw_dst", "", "", "link_ctn")},
      {"link_ctn", tag_rule("id", "direction")}};
  return rules;
}

bool is_among(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::string_view todays_tag(std::string_view tag) {
  if (tag == "AS") return "zone";
  if (tag == "ASroute") return "zoneRoute";
  if (tag == "bypassASroute") return "bypassZoneRoute";
  return tag == "process" ? "actor" : tag;
}

class DocumentReader {
 public:
  DocumentReader(std::string_view text, Findings& findings) : text_(text), findings_(findings) {
    for (const std::string_view line : lines_of(text))
      line_starts_.push_back(line.data() - text.data());
  }

  PlatformDocument read() {
    pugi::xml_document xml;
    const pugi::xml_parse_result parsed = xml.load_buffer(
        text_.data(), text_.size(), pugi::parse_default | pugi::parse_doctype, pugi::encoding_utf8);
    if (!parsed) {
      const bool is_cut = text_.find("</platform") == std::string_view::npos;
      findings_.stop(line_at(parsed.offset),
                     fmt::format("this is not XML: {}{}", parsed.description(),
                                 is_cut ? "; without </platform>, it seems to be cut off" : ""));
    }
    const pugi::xml_node root = xml.document_element();
    const std::size_t line = line_at(root.offset_debug());
    if (std::string_view(root.name()) != "platform")
      findings_.stop(line, fmt::format("a SimGrid file holds <platform>, not <{}>", root.name()));

    check_version(root.attribute("version").value(), line);
    if (xml.first_child().type() != pugi::node_doctype)
      outdated(line, "SimGrid needs <!DOCTYPE platform SYSTEM \"...\"> before <platform>");
    // SimGrid's parser knows few spellings of the first line.
    is_current_ &=
        text_.starts_with("<?xml version='1.0'?>") || text_.starts_with("<?xml version=\"1.0\"?>");
    Element platform = convert(root, 0);
    return {std::move(platform), is_current_};
  }

 private:
  std::size_t line_at(std::ptrdiff_t offset) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(line_starts_, offset) -
                                    line_starts_.begin());
  }

  void outdated(std::size_t line, const std::string& why) {
    is_current_ = false;
    if (said_.insert(why).second) findings_.repaired(line, why + "; it gets a rewritten file");
  }

  void not_kept(std::size_t line, const std::string& what) {
    if (said_.insert(what).second)
      findings_.remark(line, what + " is lost when the platform is converted or edited");
  }

  void check_version(std::string_view text, std::size_t line) {
    const double version = parse_number(text).value_or(0);
    if (version < 1 || version > 4.1)
      findings_.stop(line, fmt::format("version=\"{}\": only 1 to 4.1 can be read", text));
    if (version < 4) outdated(line, fmt::format("SimGrid no longer reads version {}", text));
  }

  void read_attributes(pugi::xml_node node, const TagRule& rule, Element& element) {
    for (const pugi::xml_attribute attribute : node.attributes()) {
      std::string name = attribute.name();
      if (name == "power") {
        name = "speed";
        outdated(element.line, "SimGrid now calls the attribute 'power' 'speed'");
      }
      if (is_among(rule.unkept, name)) {
        not_kept(element.line, "the attribute " + name);
      } else if (!is_among(rule.required, name) && !is_among(rule.optional, name)) {
        std::vector<std::string> known(rule.required.begin(), rule.required.end());
        known.insert(known.end(), rule.optional.begin(), rule.optional.end());
        findings_.fatal(element.line, fmt::format("<{}> has no attribute '{}'; the nearest is '{}'",
                                                  element.tag, name, nearest(name, known)));
      } else if (has(element, name)) {
        findings_.fatal(element.line, fmt::format("the attribute '{}' is given twice", name));
      } else {
        element.attributes.emplace_back(std::move(name), attribute.value());
      }
    }
    for (const std::string_view name : rule.required) {
      if (!has(element, name))
        findings_.fatal(element.line,
                        fmt::format("<{}> needs the attribute '{}'", element.tag, name));
    }
  }

  static bool has(const Element& element, std::string_view name) {
    return std::ranges::any_of(element.attributes,
                               [&](const auto& entry) { return entry.first == name; });
  }

  /// What the format allows, or later versions do, but SimGrid 3.32 aborts on.
  void check_parser_quirks(const Element& element) {
    if (element.tag == "link" && element["latency"].empty())
      outdated(element.line,
               "SimGrid 3.32 aborts on a link without a latency, which is taken as 0");
    const auto holds = [&](std::string_view tags) {
      const Words wanted = words_of(tags);
      return std::ranges::any_of(element.children,
                                 [&](const Element& child) { return is_among(wanted, child.tag); });
    };
    if (element.tag != "zone" || !holds("zone cluster")) return;
    if (holds("host router"))
      outdated(element.line, "SimGrid 3.32 does not take hosts or routers beside zones");
    const auto first = std::ranges::find_if(
        element.children, [](const Element& child) { return child.tag != "prop"; });
    if (first->tag == "link")
      outdated(first->line,
               "SimGrid 3.32 takes no zone or cluster in a zone that starts with a link");
  }

  Element convert(pugi::xml_node node, int depth) {
    Element element{std::string(todays_tag(node.name())), line_at(node.offset_debug())};
    if (depth > 2 * limits::nesting)
      findings_.stop(element.line,
                     fmt::format("zones nest more than {} deep", 2 * limits::nesting));
    const TagRule& rule = tag_rules().at(element.tag);
    read_attributes(node, rule, element);

    auto stage = rule.children.begin();
    for (const pugi::xml_node child : node.children()) {
      const std::size_t line = line_at(child.offset_debug());
      const std::string_view tag = todays_tag(child.name());
      const auto place = std::ranges::find_if(
          rule.children, [&](const Words& tags) { return is_among(tags, tag); });
      if (child.type() != pugi::node_element) {
        findings_.fatal(line, fmt::format("stray text inside <{}>", element.tag));
      } else if (place == rule.children.end()) {
        findings_.fatal(line, fmt::format("<{}> is not supported inside <{}>", tag, element.tag));
      } else if (!tag_rules().contains(tag)) {
        not_kept(line, fmt::format("<{}>", tag));
      } else {
        if (place < stage)
          outdated(line, fmt::format("SimGrid wants <{}> earlier in <{}>", tag, element.tag));
        stage = std::max(stage, place);
        element.children.push_back(convert(child, depth + 1));
      }
    }
    check_parser_quirks(element);
    return element;
  }

  std::string_view text_;
  Findings& findings_;
  std::vector<std::ptrdiff_t> line_starts_;
  std::set<std::string> said_;
  bool is_current_ = true;
};

}  // namespace

const std::string& Element::operator[](std::string_view attribute) const {
  static const std::string absent;
  for (const auto& [name, value] : attributes) {
    if (name == attribute) return value;
  }
  return absent;
}

Props Element::props() const {
  Props found;
  for (const Element& child : children) {
    if (child.tag == "prop") found.emplace(child["id"], child["value"]);
  }
  return found;
}

PlatformDocument parse_platform_document(std::string_view text, Findings& findings) {
  PlatformDocument document = DocumentReader(text, findings).read();
  findings.stop_if_fatal();
  return document;
}

}  // namespace mpitwin::topology

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/formats/slurm.hpp"

namespace mpitwin::topology {
namespace {

/// The parser takes a few hundred times as much memory.
constexpr Bytes most_yaml_bytes = 4 * MiB;

std::size_t line_of_mark(const YAML::Mark& mark) { return at(std::max(mark.line + 1, 0)); }

/// One of Slurm's plugins: where its entries are, and what topology.conf calls their keys. A key
/// that says nothing of the network has no such name.
struct SlurmPlugin {
  std::string name;
  std::string entries;
  std::map<std::string, std::string> keys;
};

const std::vector<SlurmPlugin>& slurm_plugins() {
  static const std::vector<SlurmPlugin> plugins{
      {"tree",
       "switches",
       {{"switch", "switchname"}, {"children", "switches"}, {"nodes", "nodes"}}},
      {"block", "blocks", {{"block", "blockname"}, {"nodes", "nodes"}}},
      {"ring", "rings", {{"ring", "ringname"}, {"nodes", "nodes"}}},
      {"torus3d",
       "toruses",
       {{"name", "torusname"},
        {"dims", "dims"},
        {"nodes", "nodes"},
        {"regions", ""},
        {"placements", ""}}}};
  return plugins;
}

/// Null unless `map` is a map with this key.
YAML::Node yaml_member(const YAML::Node& map, const std::string& key) {
  return map.IsMap() && map[key] ? map[key] : YAML::Node();
}

class SlurmYamlReader {
 public:
  SlurmYamlReader(std::size_t bytes, Findings& findings)
      : findings_(findings), allowance_(4 * bytes) {}

  std::vector<SlurmRecord> read(const YAML::Node& file) && {
    const auto [definition, plugin] = choose(file);
    for (const YAML::Node& entry : entries_of(definition, plugin->entries)) {
      add(entry, plugin->keys);
      if (plugin->name == "torus3d") add_regions(entry);
    }
    if (const YAML::Node sizes = yaml_member(definition, "block_sizes"); !text_of(sizes).empty())
      records_.push_back({line_of_mark(sizes.Mark()), {{"blocksizes", text_of(sizes)}}});
    findings_.stop_if_fatal();
    return std::move(records_);
  }

 private:
  using Choice = std::pair<YAML::Node, const SlurmPlugin*>;

  /// Of the topologies that list hosts, the cluster's default, or else the first.
  Choice choose(const YAML::Node& file) {
    if (!file.IsSequence())
      findings_.stop(line_of_mark(file.Mark()),
                     "topology.yaml is a list: each topology starts with '- topology: NAME'");
    std::vector<Choice> found;
    for (const YAML::Node& topology : file) {
      spend(topology);
      for (const SlurmPlugin& plugin : slurm_plugins()) {
        if (entries_of(yaml_member(topology, plugin.name), plugin.entries).size() > 0)
          found.emplace_back(topology, &plugin);
      }
    }
    if (found.empty())
      findings_.stop(
          0, "no topology has switches, blocks, rings or toruses; a flat one names no host");
    auto chosen = std::ranges::find_if(found, [](const Choice& each) {
      return yaml_member(each.first, "cluster_default").as<bool>(false);
    });
    const bool is_default = chosen != found.end();
    if (!is_default) chosen = found.begin();
    if (file.size() > 1) {
      findings_.remark(line_of_mark(chosen->first.Mark()),
                       fmt::format("of {} topologies, '{:.60}' is read: {}", file.size(),
                                   text_of(yaml_member(chosen->first, "topology")),
                                   is_default ? "the cluster's default" : "the first with hosts"));
    }
    return {yaml_member(chosen->first, chosen->second->name), chosen->second};
  }

  YAML::Node entries_of(const YAML::Node& map, const std::string& key) {
    spend(map);
    const YAML::Node entries = yaml_member(map, key);
    if (!entries.IsNull() && !entries.IsSequence())
      findings_.stop(line_of_mark(entries.Mark()),
                     fmt::format("'{}' is a list, each entry after a '-'", key));
    return entries;
  }

  void add(const YAML::Node& entry, const std::map<std::string, std::string>& keys) {
    spend(entry);
    SlurmRecord& record = records_.emplace_back(SlurmRecord{line_of_mark(entry.Mark())});
    if (!entry.IsMap()) findings_.stop(record.line, "this entry is not of the form KEY: VALUE");
    for (const auto& member : entry) {
      const std::string key = text_of(member.first);
      const auto known = keys.find(lower_case(key));
      const std::size_t line = line_of_mark(member.first.Mark());
      if (known == keys.end()) {
        const auto names = transformed(keys, [](const auto& each) { return each.first; });
        findings_.fatal(line, fmt::format("there is no key '{:.60}' here; the nearest is '{}'", key,
                                          nearest(key.substr(0, 60), names)));
      } else if (!known->second.empty() &&
                 !record.values.emplace(known->second, text_of(member.second)).second) {
        findings_.fatal(line, fmt::format("'{}' is given twice", key));
      }
    }
    std::erase_if(record.values, [](const auto& value) { return value.second.empty(); });
  }

  void add_regions(const YAML::Node& torus) {
    for (const YAML::Node& region : entries_of(torus, "regions")) {
      add(region, {{"anchor", "anchor"}, {"dims", "dims"}, {"nodes", "nodes"}});
      records_.back().values.insert({{"torusname", ""}, {"anchor", "0x0x0"}});
    }
  }

  /// As topology.conf or scontrol would write it: a list with commas, coordinates as "4x4x2".
  std::string text_of(const YAML::Node& value) {
    const auto scalar = [this](const YAML::Node& part) {
      spend(part);
      if (part.size() > 0) findings_.stop(line_of_mark(part.Mark()), "a plain value belongs here");
      return part.Scalar();
    };
    spend(value);
    std::vector<std::string> parts;
    if (value.IsMap()) {
      for (const char* axis : {"x", "y", "z"}) {
        const std::string part = scalar(yaml_member(value, axis));
        parts.push_back(part.empty() ? "0" : part);
      }
      return join(parts, "x");
    }
    if (!value.IsSequence()) return std::string(trim(value.Scalar()));
    for (const YAML::Node& part : value) parts.push_back(scalar(part));
    return join(parts, ",");
  }

  /// Aliases let a small file stand for a vast one.
  void spend(const YAML::Node& node) {
    const std::size_t cost = node.size() + node.Scalar().size();
    if (cost > allowance_) findings_.stop(line_of_mark(node.Mark()), "aliases repeat too much");
    allowance_ -= cost;
  }

  Findings& findings_;
  std::size_t allowance_;
  std::vector<SlurmRecord> records_;
};

}  // namespace

bool looks_like_slurm_yaml(std::string_view text) {
  return std::ranges::any_of(lines_of(text), [](std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of("-[{\"' \t"), line.size()));
    return line.starts_with("topology: ") || line.starts_with("topology\":");
  });
}

Topology read_slurm_yaml(std::string_view text, Findings& findings) {
  if (text.size() > most_yaml_bytes)
    findings.stop(0, "a YAML file's limit is " + format_bytes(most_yaml_bytes));
  try {
    return slurm_topology(
        SlurmYamlReader(text.size(), findings).read(YAML::Load(std::string(text))), findings);
  } catch (const YAML::Exception& error) {
    findings.stop(line_of_mark(error.mark), "this is not YAML: " + error.msg);
  }
}

}  // namespace mpitwin::topology

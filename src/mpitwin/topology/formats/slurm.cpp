#include "mpitwin/topology/formats/slurm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::topology {
namespace {

/// `scontrol show topology` adds the keys from Level on.
const std::vector<std::string>& slurm_keys() {
  static const std::vector<std::string> keys{
      "SwitchName", "Switches", "Nodes",         "LinkSpeed", "BlockName",       "BlockSizes",
      "RingName",   "Level",    "BlockIndex",    "BlockSize", "AggregatedBlock", "RingSize",
      "TorusName",  "Dims",     "PlacementDims", "Anchors"};
  return keys;
}

SlurmRecord parse_record(std::string_view text, std::size_t line, Findings& findings) {
  SlurmRecord record{line};
  // Each piece between two '=' is a value and then the next key.
  const std::vector<std::string_view> pieces = split(text, '=');
  std::string_view key = pieces.front();
  if (pieces.size() == 1) {
    findings.fatal(line,
                   lower_case(key).starts_with("include")
                       ? "Include is not followed: put that file's lines here"
                       : fmt::format("'{:.60}' is not KEY=VALUE; a comment starts with #", key));
  }
  for (std::size_t piece = 1; piece < pieces.size(); ++piece) {
    const bool is_last = piece + 1 == pieces.size();
    const std::size_t end = is_last ? pieces[piece].size() : pieces[piece].find_last_of(" \t") + 1;
    std::string value(trim(pieces[piece].substr(0, end)));
    std::erase(value, '"');
    const std::string name = lower_case(key);
    if (std::ranges::none_of(slurm_keys(),
                             [&](const auto& known) { return lower_case(known) == name; })) {
      findings.fatal(line, fmt::format("there is no key '{:.60}'; the nearest is {}", key,
                                       nearest(key.substr(0, 60), slurm_keys())));
    } else if (!record.values.emplace(name, value).second) {
      findings.fatal(line, fmt::format("{} is given twice", key));
    }
    key = pieces[piece].substr(end);
  }
  return record;
}

std::vector<SlurmRecord> parse_records(std::string_view text, Findings& findings) {
  std::vector<SlurmRecord> records;
  const std::vector<std::string_view> lines = lines_of(text);
  for (std::size_t next = 0; next < lines.size();) {
    const std::size_t first = next + 1;
    std::string whole;
    for (bool goes_on = true; goes_on && next < lines.size(); ++next) {
      const std::string_view content = lines[next].substr(0, lines[next].find('#'));
      goes_on = trim(content).ends_with('\\');
      whole += goes_on ? content.substr(0, content.rfind('\\')) : content;
    }
    if (!trim(whole).empty()) records.push_back(parse_record(whole, first, findings));
  }
  findings.stop_if_fatal();
  return records;
}

constexpr std::size_t most_expanded = std::size_t{2} * most_cables;

class SlurmReader {
 public:
  explicit SlurmReader(Findings& findings) : findings_(findings), cabling_(findings) {
    cabling_.lists_cables = false;

    cabling_.fabric.is_directed = true;
  }

  Topology read(const std::vector<SlurmRecord>& records) && {
    for (const SlurmRecord& record : records) {
      declare(record);
      cabling_.announce_hosts(own_hosts(record).size(), record.line);
    }
    for (const SlurmRecord& record : records) {
      if (const std::string* name = name_in(record)) connect(record, switches_.at(*name));
    }
    for (const SlurmRecord& record : records) {
      if (record.has("blocksizes")) group_blocks(record);
    }
    aggregate_blocks(records);
    cabling_.fabric.may_be_disjoint = !blocks_.empty();
    if (std::ranges::any_of(records, [](const auto& record) { return record.has("linkspeed"); }))
      findings_.remark(0, "LinkSpeed has no unit, and is ignored as Slurm ignores it");
    return std::move(cabling_).finish();
  }

 private:
  static const std::string* name_in(const SlurmRecord& record) {
    for (const char* key : {"switchname", "blockname"}) {
      if (record.has(key)) return &record.values.at(key);
    }
    return nullptr;
  }

  void declare(const SlurmRecord& record) {
    const std::string* name = name_in(record);
    if (name == nullptr) {
      if (!record.has("blocksizes") && !record.has("aggregatedblock"))
        findings_.fatal(record.line, "this line has no SwitchName or BlockName");
      return;
    }
    if (words_of(*name).size() != 1)
      findings_.fatal(record.line, fmt::format("'{}' is not one name", *name));
    const auto [entry, is_new] =
        switches_.emplace(*name, cabling_.fabric.add_switch(*name, record.line));
    if (!is_new) {
      findings_.fatal(record.line, fmt::format("'{}' is already defined on line {}", *name,
                                               cabling_.fabric.devices[at(entry->second)].line));
    }
    if (record.has("blockname")) blocks_.push_back(entry->second);
  }

  /// A short list can name many, so their sum has a limit too.
  std::vector<std::string> list(const SlurmRecord& record, const std::string& key) {
    std::vector<std::string> names = record.list(key, findings_);
    if ((expanded_ += names.size()) > most_expanded)
      findings_.stop(record.line, "the lists are too long in all");
    return names;
  }

  /// scontrol repeats all the hosts below an upper switch.
  std::vector<std::string> own_hosts(const SlurmRecord& record) {
    if (name_in(record) == nullptr || (record.has("level") && !list(record, "switches").empty()))
      return {};
    return list(record, "nodes");
  }

  void connect(const SlurmRecord& record, Fabric::Node upper) {
    const std::vector<std::string> children = list(record, "switches");
    std::set<Fabric::Node> connected;
    for (const std::string& child : children) {
      const auto lower = switches_.find(child);
      if (lower == switches_.end())
        findings_.fatal(record.line, fmt::format("the switch '{}' is never defined", child));
      else if (connected.insert(lower->second).second)
        cabling_.connect(lower->second, upper, record.line);
    }
    const std::vector<std::string> hosts = own_hosts(record);
    if (hosts.empty() && children.empty())
      findings_.remark(record.line, fmt::format("'{}' has nothing below it", *name_in(record)));
    for (const std::string& name : hosts) {
      const Fabric::Node host = cabling_.host(name, record.line);
      if (connected.insert(host).second) cabling_.connect(host, upper, record.line);
      if (record.has("blockname")) top_of_host_.emplace(name, upper);
    }
  }

  /// scontrol lists each group of blocks, with its size and all its hosts.
  void aggregate_blocks(const std::vector<SlurmRecord>& records) {
    std::map<std::int64_t, std::vector<const SlurmRecord*>> by_size;
    for (const SlurmRecord& record : records) {
      if (!record.has("aggregatedblock")) continue;
      const auto size = parse_integer(record.has("blocksize") ? record.values.at("blocksize") : "");
      if (!size) findings_.stop(record.line, "an AggregatedBlock needs its BlockSize");
      by_size[*size].push_back(&record);
    }
    std::size_t tops = blocks_.size();
    for (const auto& [size, level] : by_size) {
      if (std::exchange(tops, level.size()) <= 1) break;
      for (std::size_t position = 0; position < level.size(); ++position)
        aggregate(*level[position], add_block(size, position));
    }
  }

  void aggregate(const SlurmRecord& record, Fabric::Node upper) {
    std::set<Fabric::Node> connected;
    for (const std::string& name : list(record, "nodes")) {
      const auto top = top_of_host_.find(name);
      if (top == top_of_host_.end() || top->second == upper) continue;
      if (connected.insert(top->second).second) cabling_.connect(top->second, upper, record.line);
      top->second = upper;
    }
  }

  Fabric::Node add_block(std::int64_t size, std::size_t position) {
    return cabling_.fabric.add_switch(fmt::format("block{}-{}", size, position));
  }

  /// Each size after the first is a level that joins neighbouring blocks.
  void group_blocks(const SlurmRecord& record) {
    std::vector<Fabric::Node> lower = blocks_;
    std::int64_t smaller = 0;
    for (const std::string_view text : split(record.values.at("blocksizes"), ',')) {
      const std::int64_t size = parse_integer(text).value_or(0);
      if (size <= smaller || (smaller > 0 && size % smaller != 0))
        findings_.stop(record.line, "each of BlockSizes must be a multiple of the one before");
      const auto ratio = static_cast<std::size_t>(smaller > 0 ? size / smaller : 1);
      smaller = size;
      if (ratio == 1 || lower.size() <= 1) continue;
      std::vector<Fabric::Node> upper;
      for (std::size_t block = 0; block < lower.size(); ++block) {
        if (block % ratio == 0) upper.push_back(add_block(size, upper.size()));
        cabling_.connect(lower[block], upper.back(), record.line);
      }
      lower = std::move(upper);
    }
  }

  Findings& findings_;
  Cabling cabling_;
  std::unordered_map<std::string, Fabric::Node> switches_;
  std::vector<Fabric::Node> blocks_;
  /// The largest block so far that holds it.
  std::unordered_map<std::string, Fabric::Node> top_of_host_;
  std::size_t expanded_ = 0;
};

/// Slurm's names for the switches, and after them for the leaves that take their own hosts.
std::vector<std::string> slurm_switch_names(const Topology& topology) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const char* suffix : {"", "-hosts"}) {
    for (const Switch& each : topology.switches()) {
      std::string name = each.name + suffix;
      std::ranges::replace_if(
          name,
          [](const char& letter) {
            return !is_plain_name({&letter, 1});
          },
          '_');
      while (!taken.insert(name).second) name += '_';
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> SlurmRecord::list(const std::string& key, Findings& findings) const {
  if (!has(key) || values.at(key) == "(null)") return {};
  std::vector<std::string> names;
  try {
    names = expand_host_list(values.at(key));
  } catch (const InputError& error) {
    findings.stop(line, error.what());
  }
  for (const std::string& name : names) {
    if (words_of(name).size() > 1 || (key == "nodes" && !is_plain_name(name)))
      findings.stop(line, fmt::format("'{}' is not a name; commas separate names", name));
  }
  return names;
}

Topology slurm_topology(const std::vector<SlurmRecord>& records, Findings& findings) {
  const bool has_grids = std::ranges::any_of(records, [](const SlurmRecord& record) {
    return record.has("ringname") || record.has("torusname");
  });
  return has_grids ? slurm_grids(records, findings) : SlurmReader(findings).read(records);
}

bool looks_like_slurm(std::string_view text) {
  return std::ranges::any_of(lines_of(text), [](std::string_view line) {
    const std::string key = lower_case(trim(line.substr(0, line.find('='))));
    return line.find('=') != std::string_view::npos &&
           (key == "switchname" || key == "blockname" || key == "ringname" || key == "torusname" ||
            key == "switches" || key == "nodes");
  });
}

Topology read_slurm(std::string_view text, Findings& findings) {
  return slurm_topology(parse_records(text, findings), findings);
}

std::string to_slurm(const Topology& topology) {
  const Hierarchy hierarchy(topology);
  const std::vector<std::string> names = slurm_switch_names(topology);
  const auto leaf_name = [&](SwitchId id) {
    return names[at(id) + (hierarchy.children(id).empty() ? 0 : topology.switches().size())];
  };
  std::string text;
  for (const SwitchId leaf : hierarchy.leaves()) {
    std::vector<std::string> hosts;
    for (const HostId host : hierarchy.hosts_at(leaf)) {
      hosts.push_back(topology.host(host).name);
      if (!is_plain_name(hosts.back()))
        throw InputError(fmt::format("topology.conf cannot hold the name '{}'", hosts.back()));
    }
    text += fmt::format("SwitchName={} Nodes={}\n", leaf_name(leaf), compress_host_list(hosts));
  }
  for (SwitchId id = hierarchy.switch_count(); id-- > 0;) {
    if (hierarchy.children(id).empty()) continue;
    std::vector<std::string> children;
    if (!hierarchy.hosts_at(id).empty()) children.push_back(leaf_name(id));
    for (const SwitchId child : hierarchy.children(id)) children.push_back(names[at(child)]);
    text += fmt::format("SwitchName={} Switches={}\n", names[at(id)], compress_host_list(children));
  }
  return text;
}

}  // namespace mpitwin::topology

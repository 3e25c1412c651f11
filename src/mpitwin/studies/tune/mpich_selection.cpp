#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/studies/tune/mpich_defaults.hpp"
#include "mpitwin/studies/tune/rules_file.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::tune {
namespace {

using Departures = std::vector<twin::Departure>;

/// The rule's algorithm for the calls that it can serve. MPICH stops the job on any other.
Selection guarded(const twin::Departure& rule, const Selection& usual) {
  const twin::Offer& offer = *offer_for(twin::mpich, rule.collective, {rule.choice.algorithm});
  Selection named = "intra_" + std::string(offer.name());
  if (rule.collective == twin::Collective::alltoall)
    return either("is_sendbuf_inplace=yes", usual, named);
  if (offer.algorithm == twin::Algorithm::rabenseifner)
    return either("is_op_built_in=yes", either("count<pow2", usual, named), usual);
  if (offer.has(twin::Offer::needs_commutative)) return either("is_commutative=yes", named, usual);
  return named;
}

Selection by_size(const Departures& rules, const Selection& usual) {
  if (rules.empty()) return usual;
  const twin::Collective collective = rules.front().collective;
  const bool is_gathered = collective == twin::Collective::allgather;
  const char* const size = is_gathered || collective == twin::Collective::reduce_scatter
                               ? "total_msg_size"
                               : "avg_msg_size";
  Selection tree;
  Bytes covered = 0;
  for (const twin::Departure& rule : rules) {
    constexpr Bytes most = std::numeric_limits<int>::max();  // MPICH reads a size as an int
    const Bytes blocks = is_gathered ? at(rule.ranks) : 1;
    if (rule.first * blocks > most || rule.first < covered) continue;
    if (rule.first > covered) tree.add(fmt::format("{}<{}", size, rule.first * blocks), usual);
    tree.add(fmt::format("{}<={}", size, std::min(rule.last * blocks, most)), guarded(rule, usual));
    covered = rule.last + 1;
  }
  return tree.branches.empty() ? usual : tree.add(fmt::format("{}=any", size), usual);
}

/// A rule for leaders is one for their own communicator, which has a rank for each host.
Selection by_ranks(const Departures& rules, const Selection& usual,
                   const std::map<int, int>& nodes) {
  std::map<int, std::array<Departures, 2>> by_count;
  for (const twin::Departure& rule : rules) {
    const bool leads = rule.choice.through_leaders;
    by_count[leads ? nodes.at(rule.ranks) : rule.ranks].at(leads ? 1 : 0).push_back(rule);
  }
  Selection tree;
  for (const auto& [count, own] : by_count) {
    const Selection of_all = by_size(own[0], usual);
    tree.add(fmt::format("comm_size<{}", count), usual)
        .add(fmt::format("comm_size<={}", count),
             own[1].empty() ? of_all
                            : either("comm_hierarchy=node_roots", by_size(own[1], usual), of_all));
  }
  return rules.empty() ? usual : tree.add("comm_size=any", usual);
}

std::string as_json(const Selection& tree, const std::string& function, const std::string& indent) {
  if (tree.branches.empty()) {
    return fmt::format(R"({{"algorithm=MPIR_{}_{}": {{{}}}}})", function, tree.algorithm,
                       tree.algorithm.ends_with("k_dissemination") ? R"("k=2": {})" : "");
  }
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < tree.branches.size(); ++i) {
    lines.push_back(fmt::format("{}  \"{}\": {}", indent, tree.conditions[i],
                                as_json(tree.branches[i], function, indent + "  ")));
  }
  return fmt::format("{{\n{}\n{}}}", join(lines, ",\n"), indent);
}

}  // namespace

std::string mpich_selection_file(std::span<const twin::Departure> rules, const std::string& library,
                                 const std::map<int, int>& nodes) {
  std::map<std::string, Departures> by_name;
  for (const twin::Departure& rule : rules) {
    const bool is_broadcast = rule.collective == twin::Collective::broadcast;
    by_name[is_broadcast ? "bcast" : std::string(name_of(rule.collective))].push_back(rule);
  }
  std::vector<std::string> entries;
  for (const auto& [name, usual] : mpich_defaults(library)) {
    Selection tree;
    tree.add("comm_type=intra", by_ranks(by_name[name], usual.intra, nodes))
        .add("comm_type=inter", usual.inter);
    const std::string function = static_cast<char>(std::toupper(name.front())) + name.substr(1);
    entries.push_back(fmt::format("  \"collective={}\": {}", name, as_json(tree, function, "  ")));
  }
  return fmt::format("{{\n{}\n}}\n", join(entries, ",\n"));
}

}  // namespace mpitwin::tune

#include "mpitwin/analysis/diagnose/follow_up/load_plan.hpp"

#include <algorithm>

namespace mpitwin::diagnose {
namespace {

constexpr std::size_t most_flows = 512;
/// Among so few, one narrow uplink takes enough of every other's flows to hide what those can
/// carry.
constexpr std::size_t few_siblings = 4;

/// For each element, the hosts whose way to the switch above it crosses no avoided link.
std::vector<std::vector<int>> usable_hosts_under(const Fabric& fabric,
                                                 const std::vector<bool>& avoided) {
  std::vector<std::vector<int>> under(at(fabric.size()));
  const std::vector<int> hosts = fabric.hosts_under()[at(fabric.root())];
  for (const int host : hosts) {
    for (int id = host; id != none && !avoided[at(id)]; id = fabric.parent(id))
      under[at(id)].push_back(host);
  }
  return under;
}

/// As many flows as the smaller side has hosts, spread evenly over the larger.
std::vector<Meeting> flows_between(const std::vector<int>& from, const std::vector<int>& to) {
  std::vector<Meeting> flows(std::min({from.size(), to.size(), most_flows}));
  for (std::size_t i = 0; i < flows.size(); ++i)
    flows[i] = {from[i * from.size() / flows.size()], to[i * to.size() / flows.size()]};
  return flows;
}

}  // namespace

std::vector<std::vector<Meeting>> plan_load_tests(const Fabric& fabric,
                                                  const std::vector<bool>& avoided) {
  if (fabric.links_between) return {};  // how flows spread over parallel routes is not known
  const auto children = fabric.children();
  const auto under = usable_hosts_under(fabric, avoided);
  std::vector<std::vector<Meeting>> tests;
  for (int id = fabric.root() + 1; id < fabric.size(); ++id) {
    const std::vector<int>& siblings = children[at(fabric.parent(id))];
    std::vector<int> outside;
    for (const int sibling : siblings) {
      if (sibling == id) continue;
      outside.insert(outside.end(), under[at(sibling)].begin(), under[at(sibling)].end());
      if (sibling > id && siblings.size() <= few_siblings)
        tests.push_back(flows_between(under[at(id)], under[at(sibling)]));
    }
    tests.push_back(flows_between(under[at(id)], outside));
  }
  std::erase_if(tests, [](const std::vector<Meeting>& flows) { return flows.size() < 2; });
  return tests;
}

}  // namespace mpitwin::diagnose

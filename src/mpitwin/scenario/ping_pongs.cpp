#include "mpitwin/scenario/ping_pongs.hpp"

#include <map>

#include "mpitwin/base/index.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/scenario/scenario.hpp"

namespace mpitwin::scenario {

std::vector<int> read_pair(Keys& keys, const std::vector<std::string>& hosts) {
  const std::string level = keys.choice("level", "", {"on_node", "off_node"});
  if (level.empty()) {
    if (hosts.size() < 2) keys.refuse("pair", "needs two ranks, and this job has one");
    std::vector<int> pair = keys.integers("pair", {0, 1}, 0, count_of(hosts) - 1);
    if (pair.size() != 2 || pair[0] == pair[1]) keys.refuse("pair", "must be two different ranks");
    return pair;
  }
  if (keys.has("pair")) keys.refuse("level", "chooses the pair, so leave `pair` out");
  std::map<std::string, int> first_on;
  for (int rank = 0; rank < count_of(hosts); ++rank) {
    const auto [first, is_new] = first_on.emplace(hosts[at(rank)], rank);
    if (level == "on_node" && !is_new) return {first->second, rank};
    if (level == "off_node" && is_new && rank > 0) return {0, rank};
  }
  return {};
}

std::vector<std::pair<std::string, std::string>> ping_pong_hosts(
    const results::Result& result, const std::vector<std::string>& hosts, const std::string& file) {
  std::vector<std::pair<std::string, std::string>> pairs;
  if (result.scenario.empty() || hosts.size() < 2) return pairs;
  for (const KernelRequest& kernel : parse(result.scenario, file).kernels) {
    if (kernel.name != kernel_name::ping_pong) continue;
    Keys keys(kernel.settings);
    if (const std::vector<int> pair = read_pair(keys, hosts); !pair.empty())
      pairs.emplace_back(hosts[at(pair[0])], hosts[at(pair[1])]);
  }
  return pairs;
}

}  // namespace mpitwin::scenario

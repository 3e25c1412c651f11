#include "mpitwin/kernels/job.hpp"

#include <map>

#include "mpitwin/base/index.hpp"

namespace mpitwin::kernels {

void Job::place(const std::vector<std::string>& names) {
  std::map<std::string, int> known;
  for (const std::string& name : names) {
    const auto [host, is_new] = known.emplace(name, count_of(hosts));
    if (is_new) hosts.push_back(name);
    host_of_rank.push_back(host->second);
  }
}

const std::string& Job::host_of(int rank) const { return hosts[at(host_of_rank[at(rank)])]; }

std::string Job::level_between(int a, int b) const {
  return host_of_rank[at(a)] == host_of_rank[at(b)] ? "on_node" : "off_node";
}

}  // namespace mpitwin::kernels

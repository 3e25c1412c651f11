#include "mpitwin/kernels/job.hpp"

#include "mpitwin/base/index.hpp"

namespace mpitwin::harness {

const std::string& Job::host_of(int rank) const { return hosts[at(host_of_rank[at(rank)])]; }

std::string Job::level_between(int a, int b) const {
  return host_of_rank[at(a)] == host_of_rank[at(b)] ? "on_node" : "off_node";
}

}  // namespace mpitwin::harness

#include "mpitwin/kernels/saturation/study.hpp"

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/topology/generate.hpp"

namespace mpitwin::kernels::saturation {
namespace {

/// Each rank's host in the job's platform; empty unless that lists them all.
std::vector<topology::HostId> saturation_hosts(const Job& job) {
  std::vector<topology::HostId> hosts;
  for (int rank = 0; job.platform && rank < job.ranks(); ++rank) {
    const std::optional<topology::HostId> host = job.platform->find_host(job.host_of(rank));
    if (!host) return {};
    hosts.push_back(*host);
  }
  return hosts;
}

std::vector<Work> work_of(const Study& study) {
  return {{.series = count_of(study.tests),
           .bytes = 25 * static_cast<double>(study.largest_message),
           .repetitions = study.repetitions}};
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  const std::vector<topology::HostId> hosts = saturation_hosts(job);
  const Study study{
      .tests = job.platform && !hosts.empty()
                   ? plan::saturation_tests(*job.platform, hosts)
                   : plan::saturation_tests(topology::flat(count_of(job.hosts)), job.host_of_rank),
      .knows_hierarchy = !hosts.empty(),
      .largest_message = std::ranges::max(keys.sizes("sizes", {4 * MiB}, limits::message_bytes)),
      .repetitions = read_repetitions(keys, {stats::StoppingRule::exactly(3)})};
  if (study.largest_message == 0) keys.refuse("sizes", "must hold a size above 0");
  return {study, 3 * study.largest_message, 2, work_of(study)};
}

}  // namespace

Kernel describe() {
  return {.name = kernel_name::saturation,
          .summary = "What hosts' memory, their links and uplinks carry when they are full",
          .metrics = {metric::throughput, metric::reduce_time},
          .prepare = prepare};
}

}  // namespace mpitwin::kernels::saturation

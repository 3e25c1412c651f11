#include "mpitwin/analysis/calibrate/collectives/times.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/importers.hpp"
#include "mpitwin/results/placements.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::calibrate {

int ranks_per_node_of(const results::Result& result, int ranks) {
  if (const std::optional<int> stated = importers::ranks_per_host(result, ranks)) return *stated;
  int most = 1;
  std::map<std::string_view, int> ranks_on;
  for (const std::string& host : result.provenance.hosts) most = std::max(most, ++ranks_on[host]);
  return most;
}

std::vector<CollectiveTime> collective_times(const std::vector<Input>& inputs) {
  std::vector<CollectiveTime> times;
  for (const Input& input : inputs) {
    const results::Result& result = input.result;
    // Launches that were placed differently are no one job.
    if (results::placements_of(result).size() > 1) continue;
    for (const results::Series& series : result.series) {
      results::Key key = series.key;
      const auto call = twin::call_named(result.provenance.mpi_library, key.variant);
      if (!results::is_collective(key) || !call || !results::is_judged(key) || key.ranks < 2)
        continue;
      const bool is_mean =
          std::exchange(key.metric, metric::completion_time) == metric::mean_rank_time;
      if (is_mean ? result.find(key) != nullptr : key != series.key) continue;

      const std::vector<double> medians = series.launch_medians();
      if (medians.empty() || std::ranges::min(medians) <= 0) continue;
      CollectiveTime time{
          call->collective,
          &series,
          ranks_per_node_of(result, key.ranks),
          {},
          stats::median(medians),
          std::log(stats::quantile(medians, 0.84) / stats::quantile(medians, 0.16)) / 2,
          call->forced};
      if (count_of(result.provenance.hosts) == key.ranks) time.hosts = result.provenance.hosts;
      times.push_back(time);
    }
  }
  return times;
}

}  // namespace mpitwin::calibrate

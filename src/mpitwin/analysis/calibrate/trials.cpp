#include "mpitwin/analysis/calibrate/trials.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::calibrate {
namespace {

std::vector<Trial> trials_of_launch(const results::Table& table,
                                    const topology::Topology& platform) {
  std::vector<Trial> trials;
  for (const auto& row : results::rows_of<results::FlowRateRow>(table)) {
    if (trials.empty() || trials.back().variant != row.variant || trials.back().level != row.level)
      trials.push_back({row.variant, row.level, {}, row.alone});
    trials.back().flows.push_back({platform.find_host(row.sender).value_or(topology::none),
                                   platform.find_host(row.receiver).value_or(topology::none),
                                   row.rate});
  }
  std::erase_if(trials, [](const Trial& trial) {
    return trial.alone <= 0 || std::ranges::any_of(trial.flows, [](const Trial::Flow& flow) {
             return std::min(flow.from, flow.to) == topology::none || flow.from == flow.to ||
                    flow.rate < 0;
           });
  });
  return trials;
}

}  // namespace

std::vector<Trial> trials_in(const std::vector<Input>& inputs, const topology::Topology& platform) {
  using Ends = std::vector<std::pair<topology::HostId, topology::HostId>>;
  std::map<std::tuple<std::string, std::string, Ends>, std::vector<Trial>> alike;
  for (const Input& input : inputs) {
    for (const results::Table* table : results::tables_of<results::FlowRateRow>(input.result)) {
      for (const Trial& trial : trials_of_launch(*table, platform)) {
        const Ends ends = transformed(
            trial.flows, [](const Trial::Flow& flow) { return std::pair(flow.from, flow.to); });
        alike[{trial.variant, trial.level, ends}].push_back(trial);
      }
    }
  }
  std::vector<Trial> trials;
  for (const auto& [what, launches] : alike) {
    Trial& trial = trials.emplace_back(launches.front());
    trial.alone = stats::median(transformed(launches, &Trial::alone));
    for (std::size_t i = 0; i < trial.flows.size(); ++i) {
      trial.flows[i].rate = stats::median(
          transformed(launches, [i](const Trial& each) { return each.flows[i].rate; }));
    }
  }
  return trials;
}

}  // namespace mpitwin::calibrate

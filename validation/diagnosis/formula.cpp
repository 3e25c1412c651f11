// diagnosis_formula SEED, in a directory that diagnosis_cluster wrote: makes result.json from the
// unit tests' flow formula in place of SMPI, at a thirtieth of the cost. The schedule, the choice
// of suspects and the diagnosis are the product's; the kernel's MPI code does not run.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/diagnose/paper_cluster.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/scenario/scenario.hpp"
#include "mpitwin/topology/read.hpp"
#include "rank_faults.hpp"

namespace mpitwin {
namespace {

void write_result(std::uint64_t seed) {
  test::PaperCluster cluster{topology::load(scenario::load("scenario.toml").platform),
                             topology::load("real.xml")};
  const int hosts = count_of(cluster.real.hosts());
  cluster.noise = 0.05;
  cluster.recheck = 8 * hosts;
  std::vector<validation::RankFault> faults = validation::read_rank_faults(read_file("faults"));
  for (auto& fault : faults) {
    for (int* rank : {&fault.first, &fault.second})
      *rank = cluster.real.host_named(fmt::format("node-{}", *rank));
  }
  cluster.disturb = [&](diagnose::Meeting pair, Bytes bytes, diagnose::Timing& timing) {
    for (const auto& fault : faults) {
      const auto delay =
          static_cast<float>(fault.delay + static_cast<double>(bytes) * fault.delay_a_byte);
      if (fault.kind == "pair" && fault.joins(pair.first, pair.second))
        timing = {timing.median + delay, timing.tail + delay};
      if (fault.kind == "tail" && (pair.first == fault.first || pair.second == fault.first))
        timing.tail += delay;
    }
  };

  diagnose::Survey survey = cluster.survey(seed);
  Random random(seed);
  for (const auto& fault : faults) {
    for (int peer = 0; peer < hosts && fault.kind == "bits"; ++peer) {
      if (peer != fault.first && random.uniform() < validation::damaged_share)
        survey.bit_errors.push_back({{fault.first, peer}, 1});
    }
  }
  results::save({.tables = to_tables(survey)}, "result.json");
}

}  // namespace
}  // namespace mpitwin

int main(int argc, char** argv) try {
  mpitwin::write_result(std::stoull(argc == 2 ? argv[1] : ""));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "usage: diagnosis_formula SEED ({})\n", error.what());
  return 2;
}

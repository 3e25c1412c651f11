#include <fmt/core.h>
#include <gtest/gtest.h>

#include "mpitwin/analysis/infer/pair_times.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "support/commands.hpp"
#include "support/planted_tree.hpp"

namespace mpitwin::test {
namespace {

/// Three levels with other links on each, and hosts on all three.
constexpr const char* uneven_cluster = R"(digraph {
  edge [bandwidth="10GBps", latency="1us"]; {a0 a1 a2} -> a; {b0 b1} -> b; {c0 c1 c2} -> c
  edge [bandwidth="8GBps", latency="2us"];  p0 -> pod; {d0 d1} -> d; x -> core
  edge [bandwidth="4GBps", latency="3us"];  {a b} -> pod; c -> core
  edge [bandwidth="1GBps", latency="9us"];  {pod d} -> core })";

std::string p2p_notes(const results::Result& result) {
  std::string notes;
  for (const results::Note& note : result.notes) notes += note.text + "\n";
  return notes;
}

TEST(P2pModel, PredictsWhatEveryPairMeasures) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string platform = scratch.write("uneven.dot", uneven_cluster);
  const results::Result models = run_scenario(
      "[[kernel]]\nname = 'p2p_model'\nparallel = true\nrepetitions = 3\nmodels = ['hockney', "
      "'loggp', 'plogp', 'piecewise']",
      {"--platform", platform});
  const topology::Topology cluster = topology::load(platform);
  std::string every_pair;
  for (int a = 0; a < 12; ++a) {
    for (int b = 0; b < a; ++b)
      every_pair += fmt::format(
          "[[kernel]]\nname = 'ping_pong'\nrepetitions = 1\npair = [{}, {}]\nsizes = [{}, {}]\n", a,
          b, 12 * a + b, 2'000'000 + 12 * a + b);
  }
  const results::Result measured = run_scenario(every_pair, {"--platform", platform});
  ASSERT_EQ(measured.series.size(), 2U * 66);
  for (const std::string& name : p2p_models::model_names()) {
    const p2p_models::Predictor predictor(p2p_models::cluster_model_of(models, ""), name);
    for (const results::Series& series : measured.series) {
      const int pair = static_cast<int>(series.key.bytes % 1'000'000);
      const auto host = [&](int rank) {
        return predictor.network().host_named(cluster.host(rank).name);
      };
      const auto match = predictor.match(host(pair / 12), host(pair % 12));
      EXPECT_TRUE(match.is_own);
      ASSERT_NEAR(
          match.found->time(static_cast<double>(series.key.bytes)) / series.merged().median(), 1,
          0.02)
          << name << " " << series.key.bytes;
    }
  }
  EXPECT_FALSE(contains(p2p_notes(models), "One model stands for both"));
}

TEST(P2pModel, SpotChecksFindASlowHost) {
  REQUIRE_SIMGRID();
  const std::string notes = p2p_notes(run_scenario(
      "[[fault]]\nhost = 'node-7'\nslowdown = 2\n[[kernel]]\nname = 'p2p_model'\nrepetitions = 3",
      {"--platform", source_path("platforms/two_racks.xml")}));
  EXPECT_TRUE(contains(notes, "the pairs of 'rack-1' are not alike"));
  EXPECT_TRUE(contains(notes, "node-7 takes 100% longer"));
  EXPECT_FALSE(contains(notes, "'rack-0'"));
}

TEST(P2pModel, AddsSizesAroundAProtocolSwitch) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  topology::Topology pair = topology::flat(2);
  pair.config["smpi/lat-factor"] = "0:1;10000:3";
  const results::Result result =
      run_scenario("[[kernel]]\nname = 'p2p_model'\nrepetitions = 3",
                   {"--platform", scratch.write("p.xml", topology::to_simgrid_xml(pair))});
  const p2p_models::Predictor predictor(p2p_models::cluster_model_of(result, ""), "");
  EXPECT_NEAR(predictor.match(0, 1).found->time(9500), 2e-6 + 9500 / 12.5e9, 2e-8);
  EXPECT_NEAR(predictor.match(0, 1).found->time(10500), 6e-6 + 10500 / 12.5e9, 2e-8);
}

TEST(P2pModel, CommandsAnswerForAJobOnPartOfTheCluster) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const std::string result = scratch.path("r.json");
  results::save(run_scenario("ranks = 10\nranks_per_host = 2\nlaunches = 2\n[[kernel]]\nname = "
                             "'p2p_model'\nrepetitions = 3",
                             {"--platform", source_path("platforms/two_racks.xml")}),
                result);
  ASSERT_TRUE(exits(mpitwin({"model", "export", result, "--out", scratch.path("r.model")}), 0));
  const auto predict = [](const std::string& file, const char* a, const char* b) {
    return parse_number(trim(mpitwin({"model", "predict", file, a, b, "1MB"}).output)).value_or(0);
  };
  EXPECT_NEAR(predict(result, "node-0", "node-4.site.org"), 20e-6 + 0.04, 2e-6);
  EXPECT_NEAR(predict(result, "node-1", "node-1"), 0.2e-6 + 50e-6, 1e-8);
  EXPECT_NEAR(predict(scratch.path("r.model"), "node-6", "node-7"), 10e-6 + 0.04, 2e-6);

  ASSERT_TRUE(exits(mpitwin({"model", "export", result, "--out", scratch.path("t.txt")}), 0));
  EXPECT_TRUE(read_file(scratch.path("t.txt")).starts_with("#Number of nodes\n5\n"));
  ASSERT_TRUE(exits(mpitwin({"model", "export", result, "--out", scratch.path("t.csv")}), 0));
  for (const char* table : {"t.txt", "t.csv"})
    EXPECT_NEAR(infer::parse_pair_times(read_file(scratch.path(table)), table).times(3, 4), 20e-6,
                1e-8);
  EXPECT_TRUE(contains(mpitwin({"model", "show", result}).output, "bandwidth 25 MB/s"));
}

TEST(P2pModel, RunsOnRealMpi) {
  REQUIRE_MPI();
  const results::Result result = run_scenario(
      "ranks = 3\n[[kernel]]\nname = 'p2p_model'\nsizes = [8, 4096]\nrepetitions = 5\nmodels = "
      "['plogp']",
      {"--backend", "mpi"});
  const p2p_models::Predictor predictor(p2p_models::cluster_model_of(result, ""), "");
  EXPECT_GT(predictor.match(0, 0).found->time(8), 0);
}

TEST(ModelInfer, RecoversASimulatedTreeAndChecksATopology) {
  REQUIRE_SIMGRID();
  const Scratch scratch;
  const topology::Topology racks = topology::racks(3, 3);
  const std::string platform = scratch.write("p.xml", topology::to_simgrid_xml(racks));
  const std::string result = scratch.path("r.json");
  results::save(
      run_scenario(
          "placement = 'random'\n[[kernel]]\nname = 'pair_latency'\nsizes = [8]\nrepetitions = 3",
          {"--platform", platform}),
      result);
  ASSERT_TRUE(exits(
      mpitwin({"model", "infer", result, "--out", scratch.path("t.conf"), "--topology", platform}),
      0));
  EXPECT_EQ(groups_of(topology::load(scratch.path("t.conf"))), groups_of(racks));

  const std::string wrong = scratch.write("w.conf",
                                          "SwitchName=a Nodes=node-[0-3]\nSwitchName=b "
                                          "Nodes=node-[4-5]\nSwitchName=c Nodes=node-[6-8]");
  const auto checked = mpitwin({"model", "infer", result, "--topology", wrong});
  EXPECT_TRUE(exits(checked, 1));
  EXPECT_TRUE(contains(checked.output, "node-3 is listed under a"));
}

TEST(ModelInfer, SaysWhenThereAreNoLevelsOrTooFewPairs) {
  const Scratch scratch;
  const std::string table = "host_a,host_b,seconds\na,b,1e-6\na,c,1.02e-6\n";
  const auto infer = [&](const std::string& text) {
    return mpitwin(
        {"model", "infer", scratch.write("t.csv", text), "--out", scratch.path("t.dot")});
  };
  EXPECT_TRUE(contains(infer(table).errors, "2 of the 3 pairs"));
  EXPECT_TRUE(contains(infer(table + "b,c,1e-6\n").output, "cannot be told apart"));
}

}  // namespace
}  // namespace mpitwin::test

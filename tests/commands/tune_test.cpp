#include <fmt/core.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/tuning_rows.hpp"
#include "support/emulation.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

using results::TunedRuleRow;
using results::TunedTimeRow;

class Tune : public testing::Test {
 protected:
  /// A twin whose messages take `plain_time`.
  std::string flat_twin() const {
    const std::string table =
        scratch_.write("times.csv", fmt::format("bytes,seconds\n8,{}\n1024,{}\n1048576,{}\n",
                                                plain_time(8), plain_time(KiB), plain_time(MiB)));
    EXPECT_TRUE(exits(mpitwin({"calibrate", table, "--hosts", "16", "--out", twin_}), 0));
    return twin_;
  }

  process::Captured tune(const std::string& platform, std::vector<std::string> words,
                         const std::map<std::string, std::string>& environment = {}) const {
    words.insert(words.begin(),
                 {"tune", "--platform", platform, "--out", rules_, "--result", result_});
    return mpitwin(words, environment);
  }

  template <class Row>
  std::vector<Row> found() const {
    return results::rows_of<Row>(results::load(result_));
  }

  static std::string forcing(const std::string& pattern, const std::string& algorithms,
                             Bytes bytes) {
    return fmt::format(
        "[[kernel]]\nname = 'collective'\npatterns = {}\nalgorithm = {}\nsizes = {}\nrepetitions = "
        "1\n",
        pattern, algorithms, bytes);
  }

  Scratch scratch_;
  std::string twin_ = scratch_.path("twin.xml");
  std::string rules_ = scratch_.path("rules.conf");
  std::string result_ = scratch_.path("tuning.json");
  std::string racks_ = source_path("platforms/two_racks.xml");
};

TEST_F(Tune, FindsThePipelineThatTheClosedFormNamesAndReportsIt) {
  const std::string page = scratch_.path("page.html");
  const process::Captured done =
      tune(flat_twin(), {"--ranks", "8", "--set", "patterns=broadcast,alltoall,barrier", "--set",
                         "sizes=2MiB,4MiB", "--set", "segments=128KiB,512KiB", "--report", page});
  ASSERT_TRUE(exits(done, 0));
  const auto rules = found<TunedRuleRow>();
  ASSERT_EQ(rules.size(), 1U) << done.output;
  EXPECT_EQ(std::tie(rules[0].algorithm, rules[0].replaces), std::tuple("chain_128KiB", "linear"));
  EXPECT_EQ(std::pair(rules[0].first, rules[0].last), std::pair(2 * MiB, 4 * MiB));
  EXPECT_NEAR(rules[0].most_gain * (32 + 6) * plain_time(128 * KiB) / plain_time(7 * 4 * MiB), 1,
              0.03);
  EXPECT_TRUE(contains(read_file(rules_), "2097152 3 1 131072"));
  EXPECT_TRUE(contains(done.output,
                       "export OMPI_MCA_coll_tuned_use_dynamic_rules=1\nexport "
                       "OMPI_MCA_coll_tuned_dynamic_rules_filename='" +
                           rules_ + "'\n"));
  for (int pass = 0; pass < 2; ++pass) {
    for (const char* text : {"The rules change 2 of 5 cases", "alltoall, 8 ranks: gain",
                             "scatter_ring", "double_ring"})
      EXPECT_TRUE(contains(read_file(page), text));
    ASSERT_TRUE(exits(mpitwin({"report", result_, "--out", page}), 0));
  }
}

TEST_F(Tune, AStoredTuningStillOpens) {
  const std::string page = scratch_.path("page.html");
  ASSERT_TRUE(exits(
      mpitwin({"report", source_path("tests/samples/result_v2_tune.json"), "--out", page}), 0));
  EXPECT_TRUE(contains(read_file(page), "allgather, 4 ranks: gain"));
}

TEST_F(Tune, RefusesWhatItCannotStudyAndWritesNothing) {
  const std::map<std::string, std::vector<std::string>> cases{
      {"counts from 2", {"--ranks", "8,1"}},
      {"9 ranks", {"--ranks", "9"}},
      {"did you mean 'sizes'", {"--ranks", "8", "--set", "size=8"}},
      {"'segments' must be at least", {"--ranks", "8", "--set", "segments=8"}},
      {"'intel' is not one", {"--ranks", "8", "--library", "intel"}},
      {"needs --backend mpi or emu", {"--ranks", "8", "--full-search"}},
      {"two outputs", {"--ranks", "8", "--csv", rules_}}};
  for (const auto& [message, words] : cases) {
    const process::Captured refused = tune(racks_, words);
    EXPECT_TRUE(exits(refused, 2));
    EXPECT_TRUE(contains(refused.errors, message));
  }
  EXPECT_FALSE(std::filesystem::exists(rules_));
}

TEST_F(Tune, SaysWhatWouldTakeTheCallsAndGivesMpichsLeadersRulesOfTheirOwn) {
  const std::vector<std::string> job{
      "--ranks", "16",       "--set",    "ranks_per_host=2", "--set", "patterns=allreduce",
      "--set",   "sizes=64", "--library"};
  const auto with = [&job](const char* library) {
    std::vector<std::string> words = job;
    words.emplace_back(library);
    return words;
  };
  const std::string warnings =
      tune(flat_twin(), with("openmpi-5"), {{"OMPI_MCA_coll_hcoll_enable", "1"}}).errors;
  EXPECT_TRUE(contains(warnings, "with several ranks a host, the component han takes"));
  EXPECT_TRUE(contains(warnings, "the component hcoll takes"));

  EXPECT_TRUE(contains(tune(twin_, with("mpich-4.2")).output,
                       "export MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE="));
  EXPECT_EQ(found<TunedRuleRow>().at(0).algorithm, "recursive_doubling_leaders");
  for (const char* text : {"comm_size<=8", "comm_hierarchy=node_roots", "k_dissemination"})
    EXPECT_TRUE(contains(read_file(rules_), text));
}

TEST_F(Tune, AConfirmationDropsTheRuleOfATwinThatIsWrong) {
  REQUIRE_EMULATION();
  if (process::capture({{"ldd", program_path("mpitwin-mpi")}}).output.find("libmpi.so.40") ==
      std::string::npos)
    GTEST_SKIP() << "not built for Open MPI";
  // Under one switch a chain wins. Between interleaved racks each of its hops crosses an uplink.
  const std::vector<std::string> job{"--ranks", "8",
                                     "--set",   "patterns=broadcast",
                                     "--set",   "sizes=512KiB",
                                     "--set",   "placement=interleaved",
                                     "--set",   "segments=32KiB",
                                     "--set",   "fanouts=1",
                                     "--set",   "budget=1"};
  ASSERT_TRUE(exits(mpitwin({"platform", "generate", "flat", "--hosts", "8", "--bandwidth",
                             "200Mbps", "--out", twin_}),
                    0));
  ASSERT_TRUE(exits(tune(twin_, job), 0));
  ASSERT_EQ(found<TunedRuleRow>().at(0).algorithm, "chain_32KiB");

  std::vector<std::string> words = job;
  words.insert(words.end(), {"--backend", "emu", "--cluster", racks_});
  const process::Captured confirmed = tune(twin_, words);
  ASSERT_TRUE(exits(confirmed, 0));
  EXPECT_TRUE(contains(confirmed.output, "A full search has 13 series"));
  const TunedRuleRow rule = found<TunedRuleRow>().at(0);
  EXPECT_EQ(rule.evidence, "confirmed");
  EXPECT_NE(rule.algorithm, "chain_32KiB") << confirmed.output;
}

TEST_F(Tune, ATracesOwnCallsAreStudiedAndItsGainIsThatOfTheClosedForm) {
  REQUIRE_SIMGRID();
  const process::Captured done =
      tune(flat_twin(), {source_path("tests/samples/trace_v1"), "--library", "mpich-4.0"});
  EXPECT_TRUE(contains(done.output, "The application's predicted gain is 1.00 times"));

  REQUIRE_MPI();
  const std::string trace = scratch_.path("trace");
  ASSERT_TRUE(
      exits(mpitwin({"record", "--ranks", "4", "--out", trace, "--",
                     built_with("mpicc", "collective_calls.c"), "plain", "broadcast", "400000"}),
            0));
  // On links this slow, nothing but the broadcast counts.
  const process::Captured tuned =
      tune(twin_, {trace, "--set", "bandwidth=0.0001x", "--set", "segments=40000"});
  ASSERT_EQ(found<TunedRuleRow>().size(), 1U) << tuned.errors;
  EXPECT_EQ(found<TunedRuleRow>()[0].first, 400000U);
  const std::string_view said =
      std::string_view(tuned.output).substr(tuned.output.find("predicted gain is"));
  EXPECT_NEAR(parse_number(words_of(said).at(3)).value_or(0), 3 * 10.0 / (10 + 2), 0.1)
      << tuned.output;
}

TEST_F(Tune, AForcedAlgorithmTakesItsOwnTimeInASimulation) {
  REQUIRE_SIMGRID();
  const std::string plain = scratch_.write("plain.xml", plain_platform(8));
  const results::Result result =
      run_scenario(forcing("['broadcast', 'allreduce']", "['default', 'pipeline', 'ring']", MiB),
                   {"--platform", plain});
  EXPECT_EQ(result.series.size(), 4U);
  for (const auto& [variant, time] : {std::pair("broadcast", 3 * plain_time(MiB)),
                                      {"broadcast+pipeline", 7 * plain_time(MiB)},
                                      {"allreduce+ring", 14 * plain_time(128 * KiB)}}) {
    EXPECT_NEAR(median_of(result, {"collective", variant, "", 8, MiB, "completion_time"}) / time, 1,
                0.005)
        << variant;
  }
  const process::Captured refused =
      mpitwin({"run", scratch_.write("s.toml", forcing("'gather'", "'ring'", 8)), "--platform",
               plain, "--out", result_});
  EXPECT_TRUE(exits(refused, 2));
  EXPECT_TRUE(
      contains(refused.errors,
               "s.toml:4: 'algorithm' names 'ring', which none of the patterns has: gather has"));
}

TEST_F(Tune, ATwinOfOneImportedAlgorithmIsJudgedOnAnother) {
  REQUIRE_SIMGRID();
  const auto table = [&](const std::string& algorithm, const auto& time) {
    std::string text = "collective,algorithm,ranks,bytes,seconds\n";
    for (const Bytes bytes : {Bytes{8}, Bytes{512}, 128 * KiB, MiB})
      text +=
          fmt::format("allgather,{},8,{},{}\n", algorithm, bytes, time(static_cast<double>(bytes)));
    return scratch_.write(algorithm + ".csv", text);
  };
  const std::string ring = table("ring_ompi", [](double bytes) { return 7 * plain_time(bytes); });
  const std::string doubling = table("recursive_doubling_ompi", [](double bytes) {
    return plain_time(bytes) + plain_time(2 * bytes) + plain_time(4 * bytes);
  });
  ASSERT_TRUE(exits(mpitwin({"import", ring, "--out", result_}), 0));
  EXPECT_EQ(results::load(result_).series.at(0).key.variant, "allgather+ring_ompi");
  const process::Captured fitted = mpitwin({"calibrate", ring, "--out", twin_});
  EXPECT_TRUE(contains(fitted.output, "messages are inferred from the named algorithms"));
  EXPECT_TRUE(exits(mpitwin({"validate", doubling, "--platform", twin_}), 0));
}

}  // namespace
}  // namespace mpitwin::test

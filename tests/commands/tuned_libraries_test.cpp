// The real libraries load the rules, and their own counts of what they send are held against the
// plans.
#include <fmt/core.h>

#include <bit>
#include <fstream>
#include <nlohmann/json.hpp>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/plan/collectives/algorithms.hpp"
#include "mpitwin/studies/tune/rules_file.hpp"
#include "mpitwin/twin/library_algorithms.hpp"
#include "mpitwin/twin/twin.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

using Variables = std::map<std::string, std::string>;
using Calls = std::vector<std::pair<twin::Collective, Bytes>>;
/// Bytes and messages, by sender and receiver.
using Sent = std::map<std::pair<int, int>, std::pair<long, long>>;

/// Each algorithm of the library has a size of its own.
std::vector<twin::Departure> rule_for_each_offer(std::string_view family, int tuned_ranks) {
  std::vector<twin::Departure> rules;
  Bytes bytes = 8 * KiB;
  for (const twin::Offer& offer : twin::offers_of(family)) {
    // Open MPI's monitor does not see the persistent requests of its linear alltoall. MPICH has
    // no choice of gather and scatter.
    if (offer.collective == twin::Collective::barrier ||
        (offer.collective == twin::Collective::alltoall &&
         offer.algorithm == twin::Algorithm::linear) ||
        (offer.collective >= twin::Collective::gather && family == twin::mpich))
      continue;
    bytes += 512;
    const Bytes segment = offer.has(twin::Offer::takes_segment) ? KiB : 0;
    const int fanout = offer.has(twin::Offer::takes_fanout) ? 3 : 1;
    rules.push_back({offer.collective,
                     tuned_ranks,
                     bytes,
                     bytes + 32,
                     {offer.algorithm, false, segment, fanout}});
  }
  if (family == twin::open_mpi)
    rules.push_back({twin::Collective::barrier, tuned_ranks, 0, 0, {twin::Algorithm::binomial}});
  return rules;
}

/// At each rule's first and last size, and just outside.
Calls calls_around(const std::vector<twin::Departure>& rules) {
  Calls calls;
  for (const twin::Departure& rule : rules) {
    if (rule.first == 0) calls.emplace_back(rule.collective, 0);
    for (const Bytes bytes : {rule.first - 32, rule.first, rule.last, rule.last + 32}) {
      if (rule.first > 0) calls.emplace_back(rule.collective, bytes);
    }
  }
  return calls;
}

Sent planned_traffic(const twin::Twin& twin, const Calls& calls, int ranks) {
  namespace plans = plan::collectives;
  Sent sent;
  for (const auto& [collective, bytes] : calls) {
    plans::Call call{collective, plans::Seating(ranks), static_cast<plans::Count>(bytes / 4), 4};
    if (collective == twin::Collective::reduce_scatter)
      call.blocks = plans::Parts::evenly(call.count, ranks);
    call.choice_of_part = [&](twin::Collective part, Bytes size) {
      return decide(twin, part, {ranks, size}).choice;
    };
    const twin::Choice choice = suited_to(call, call.choice_of_part(collective, bytes));
    const plans::Plan steps = plan_for(call, choice);
    for (int rank = 0; rank < ranks; ++rank) {
      for_each_step(steps, rank, [&](const plans::Step& step) {
        for (const plans::Transfer& send : step.sends) {
          if (send.peer == rank && choice.algorithm != twin::Algorithm::throttled) continue;
          // The root's call is empty, and so is a second part of the answer.
          const bool is_synchronous = choice.algorithm == twin::Algorithm::linear_sync;
          sent[{rank, send.peer}].first += is_synchronous && rank == 0 ? 0 : 4 * send.extent.length;
          sent[{rank, send.peer}].second += is_synchronous && rank > 0 ? 2 : 1;
        }
      });
    }
  }
  return sent;
}

process::Captured make_calls(std::vector<std::string> command, const Variables& variables,
                             const char* manner, const Calls& calls) {
  command.emplace_back(manner);
  for (const auto& [collective, bytes] : calls)
    command.insert(command.end(), {std::string(name_of(collective)), std::to_string(bytes)});
  return process::capture({command, variables}, 60);
}

long number_in(std::string_view word) { return parse_integer(word).value_or(-1); }

class OpenMpiRules : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("mpicc.openmpi");
    if (GetParam() == 4) return;
    const std::string home = environment_value("MPITWIN_OPEN_MPI_5");
    launcher_ = home + "/bin/mpirun";
    if (home.empty() || !process::find_on_path(launcher_))
      GTEST_SKIP() << "$MPITWIN_OPEN_MPI_5 names no Open MPI 5";
    // Versions 4 and 5 share their binary interface.
    variables_["LD_LIBRARY_PATH"] = home + "/lib";
  }

  process::Captured under(const std::string& rules, int ranks, const char* manner,
                          const Calls& calls) {
    variables_["OMPI_MCA_coll_tuned_dynamic_rules_filename"] = rules;
    return make_calls({launcher_, "--oversubscribe", "-n", std::to_string(ranks),
                       built_with("mpicc.openmpi", "collective_calls.c")},
                      variables_, manner, calls);
  }

  Sent monitored(const std::string& rules, int ranks, const Calls& calls) {
    variables_.merge(Variables{{"OMPI_MCA_pml_monitoring_enable", "2"},
                               {"OMPI_MCA_pml_monitoring_enable_output", "3"},
                               {"OMPI_MCA_pml_monitoring_filename", scratch_.path("sent")}});
    EXPECT_TRUE(exits(under(rules, ranks, "plain", calls), 0));
    Sent sent;
    for (int rank = 0; rank < ranks; ++rank) {
      const std::string profile = read_file(scratch_.path(fmt::format("sent.{}.prof", rank)));
      for (const std::string_view line : lines_of(profile)) {
        const auto words = words_of(line);  // I 0 1 4096 bytes 2 msgs sent
        if (words.size() < 6 || words[0] != "I" || words[1] == words[2]) continue;
        sent[{rank, static_cast<int>(number_in(words[2]))}] = {number_in(words[3]),
                                                               number_in(words[5])};
      }
    }
    return sent;
  }

  Scratch scratch_;
  std::string launcher_ = "mpirun.openmpi";
  Variables variables_{
      {"OMPI_ALLOW_RUN_AS_ROOT", "1"},       {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
      {"OMPI_MCA_mpi_yield_when_idle", "1"}, {"OMPI_MCA_pml", "ob1,monitoring"},
      {"OMPI_MCA_btl", "self,vader"},        {"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"}};
};

TEST_P(OpenMpiRules, RunTheAlgorithmsThatTheyNameAndNowhereElse) {
  constexpr int tuned_ranks = 8;
  const twin::Twin tuned{.library = "Open MPI",
                         .departures = rule_for_each_offer(twin::open_mpi, tuned_ranks)};
  const std::string file = scratch_.write("rules", tune::open_mpi_rules_file(tuned.departures));
  const Calls calls = calls_around(tuned.departures);
  const Sent sent = monitored(file, tuned_ranks, calls);
  EXPECT_EQ(sent, planned_traffic(tuned, calls, tuned_ranks));
  EXPECT_NE(sent, planned_traffic({.library = "Open MPI"}, calls, tuned_ranks));
  EXPECT_EQ(monitored(file, 4, calls), planned_traffic({.library = "Open MPI"}, calls, 4));
}

TEST_P(OpenMpiRules, KeepAwkwardCallsRightUnlessTheSiteHasPromisedThatThereAreNone) {
  const auto tuned_with = [&](const std::string& promise) {
    EXPECT_TRUE(
        exits(mpitwin({"tune", "--platform", source_path("platforms/two_racks.xml"), "--ranks", "7",
                       "--set", "sizes=128KiB", "--set", promise, "--out", scratch_.path("rules")}),
              0));
    Calls calls;
    for (int i = 1; i <= static_cast<int>(twin::Collective::scatter); ++i)
      calls.emplace_back(static_cast<twin::Collective>(i), 128 * KiB);
    return under(scratch_.path("rules"), 7, "awkward", calls);
  };
  EXPECT_TRUE(exits(tuned_with("commutative=false"), 0));
  EXPECT_TRUE(contains(tuned_with("commutative=true").output, "wrong allreduce"));
}

INSTANTIATE_TEST_SUITE_P(Version, OpenMpiRules, testing::Values(4, 5),
                         testing::PrintToStringParamName());

class MpichSelection : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("mpicc.mpich");
    program_ = built_with("mpicc.mpich", "collective_calls.c");
    library_ = process::capture({{"mpichversion", "--version"}}).output;
  }

  /// The selection that is built into the library, as text.
  nlohmann::ordered_json built_in() const {
    const std::string linked = process::capture({{"ldd", program_}}).output;
    std::ifstream library(std::string(words_of(linked.substr(linked.find("libmpich"))).at(2)));
    for (std::string text; std::getline(library, text, '\0');) {
      if (text.starts_with("{\"collective=") && text.find("algorithm=MPIR_Iscan") != text.npos)
        return nlohmann::ordered_json::parse(text);
    }
    return {};
  }

  std::string program_;
  std::string library_;
  Scratch scratch_;
};

TEST_F(MpichSelection, RunsTheAlgorithmsThatItNamesWhereTheyAreRight) {
  constexpr int tuned_ranks = 4;  // they spin
  const twin::Twin tuned{.library = "MPICH",
                         .departures = rule_for_each_offer(twin::mpich, tuned_ranks)};
  const Calls calls = calls_around(tuned.departures);
  const auto made = [&](const char* manner, const std::string& library) {
    const std::string file =
        scratch_.write("rules.json", tune::mpich_selection_file(tuned.departures, library, {}));
    // Each rank counts as a host, so that all messages go to UCX.
    return make_calls({"mpiexec.mpich", "-n", std::to_string(tuned_ranks), program_},
                      {{"MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE", file},
                       {"MPIR_CVAR_NOLOCAL", "1"},
                       {"UCX_TLS", "sm,self"}},
                      manner, calls);
  };
  EXPECT_TRUE(exits(made("awkward", "MPICH"), 0));
  const process::Captured plain = made("plain", library_);
  ASSERT_TRUE(exits(plain, 0));

  using ByRank = std::map<long, std::pair<long, long>>;
  ByRank sent;
  for (const std::string_view line : lines_of(plain.output)) {
    const auto words = words_of(line);
    if (line.starts_with("sent "))
      sent[number_in(words.at(1))] = {number_in(words.at(2)), number_in(words.at(3))};
  }
  if (sent.at(0).second == 0) GTEST_SKIP() << "this MPICH does not send through UCX";
  const auto planned = [&](const twin::Twin& twin) {
    ByRank sums;
    for (const auto& [pair, amounts] : planned_traffic(twin, calls, tuned_ranks)) {
      sums[pair.first].first += amounts.first;
      sums[pair.first].second += amounts.second;
    }
    return sums;
  };
  EXPECT_EQ(sent, planned(tuned));
  EXPECT_NE(sent, planned({.library = "MPICH"}));
}

/// Follows a selection for a call, which gives each subject of a condition a value.
std::string selected(const nlohmann::ordered_json& tree, const Variables& call) {
  for (const auto& [key, branch] : tree.items()) {
    const std::size_t sign = key.find_first_of("<=");
    if (key.starts_with("algorithm")) return key + branch.dump();
    const std::string& value = call.at(key.substr(0, sign));
    const std::string bound = key.substr(key.find_last_of("<=") + 1);
    const long number = number_in(value);
    const bool holds = key == "comm_size=pow2"   ? std::has_single_bit(static_cast<Bytes>(number))
                       : !parse_integer(bound)   ? bound == "any" || bound == value
                       : key.at(sign + 1) == '=' ? number <= number_in(bound)
                                                 : number < number_in(bound);
    if (holds) return selected(branch, call);
  }
  return "nothing";
}

TEST_F(MpichSelection, WithoutRulesChoosesAsTheLibraryDoes) {
  const nlohmann::ordered_json theirs = built_in();
  if (theirs.empty()) GTEST_SKIP() << "this MPICH has no selection as text";
  const auto ours = nlohmann::ordered_json::parse(tune::mpich_selection_file({}, library_, {}));
  EXPECT_EQ(ours.size(), theirs.size());
  Random random(1);
  const auto one_of = [&random](const std::vector<std::string>& values) {
    return values[random.below(values.size())];
  };
  const auto size = [&] {
    return std::to_string(
        number_in(one_of({"8", "256", "2048", "12288", "32768", "81920", "524288"})) +
        number_in(one_of({"-1", "0", "1"})));
  };
  for (int i = 0; i < 200; ++i) {
    Variables call{{"comm_type", one_of({"intra", "intra", "inter"})},
                   {"comm_size", one_of({"4", "7", "8", "9"})},
                   {"comm_hierarchy", one_of({"parent", "flat"})},
                   {"count", one_of({"pow2", "more"})},
                   {"avg_msg_size", size()},
                   {"total_msg_size", size()}};
    for (const char* name : {"is_commutative", "is_op_built_in", "is_sendbuf_inplace",
                             "is_block_regular", "is_node_consecutive"})
      call[name] = one_of({"yes", "no"});
    for (const auto& [collective, tree] : theirs.items())
      ASSERT_EQ(selected(ours.at(collective), call), selected(tree, call))
          << testing::PrintToString(call);
  }
}

}  // namespace
}  // namespace mpitwin::test

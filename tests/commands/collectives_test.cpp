#include <fmt/core.h>

#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/twin.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

class LibraryCollectives : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_SIMGRID(); }

  static results::Series series_of(const std::string& pattern, Bytes bytes,
                                   const std::string& platform,
                                   std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.end(), {"--platform", platform});
    return run_scenario(fmt::format("[[kernel]]\nname = 'collective'\npatterns = '{}'\nsizes = "
                                    "{}\nrepetitions = 1\n",
                                    pattern, bytes),
                        arguments)
        .series.at(0);
  }

  /// A twin whose messages take `plain_time`.
  std::string twin_of(const std::string& library, int hosts) const {
    const std::string table = scratch_.write(
        "times.csv",
        fmt::format("bytes,seconds\n8,{}\n1048576,{}\n", plain_time(8), plain_time(MiB)));
    const std::string path = scratch_.path("twin.xml");
    EXPECT_TRUE(
        exits(mpitwin({"calibrate", table, "--hosts", std::to_string(hosts), "--out", path}), 0));
    topology::Topology platform = topology::load(path);
    twin::Twin twin = twin::read_twin(platform).value_or(twin::Twin{});
    twin.library = library;
    twin.node.reset();
    twin::write_twin(twin, platform);
    return scratch_.write("twin.xml", topology::to_simgrid_xml(platform));
  }

  Scratch scratch_;
  std::string plain_ = scratch_.write("plain.xml", plain_platform(64));
};

TEST_F(LibraryCollectives, TakeLogarithmicTimeOnPlainPlatformsAndOnTwins) {
  double halves = 0;
  double doubled = 0;
  for (int round = 0; round < 6; ++round) {
    halves += plain_time(MiB >> (round + 1));
    doubled += plain_time(Bytes{8} << round);
  }
  struct Case {
    const char* pattern;
    Bytes bytes;
    const char* algorithm;
    double time;
  };
  for (const std::string& platform : {plain_, twin_of("", 64)}) {
    for (const Case& known : {Case{"barrier", 0, "dissemination", 6 * plain_time(0)},
                              {"reduce", MiB, "binomial", 6 * plain_time(MiB)},
                              {"allreduce", 64, "recursive_doubling", 6 * plain_time(64)},
                              {"allreduce", MiB, "rabenseifner", 2 * halves},
                              {"allgather", 8, "recursive_doubling", doubled},
                              {"alltoall", 8, "bruck", 6 * plain_time(32 * 8)}}) {
      const results::Series series = series_of(known.pattern, known.bytes, platform);
      EXPECT_EQ(series.algorithm, known.algorithm);
      EXPECT_NEAR(series.merged().median() / known.time, 1, 0.005) << known.pattern;
    }
  }
}

TEST_F(LibraryCollectives, ATwinRunsThoseOfTheLibraryThatWasMeasured) {
  const results::Series open_mpi = series_of("broadcast", MiB, twin_of("Open MPI v4.1.4", 8));
  EXPECT_EQ(open_mpi.algorithm, "linear");
  EXPECT_NEAR(open_mpi.merged().median() / plain_time(7 * MiB), 1, 0.01);
  for (const char* pattern : {"broadcast", "reduce", "allreduce"}) {
    const results::Series mpich = series_of(pattern, 8 * KiB, twin_of("MPICH Version: 4.0.2", 5),
                                            {"--set", "ranks_per_host=3"});
    EXPECT_TRUE(contains(mpich.algorithm, "through node leaders"));
  }
}

TEST_F(LibraryCollectives, APlatformsOwnChoiceStandsAndIsRecorded) {
  topology::Topology platform = topology::flat(16, {.link = {1e9, 10e-6}});
  const auto reduce = [&] {
    return series_of("reduce", MiB, scratch_.write("own.xml", topology::to_simgrid_xml(platform)));
  };
  EXPECT_EQ(reduce().algorithm, "binomial") << "what is written for stock smpirun is no choice";
  platform.config["smpi/reduce"] = "flat_tree";
  const results::Series chosen = reduce();
  EXPECT_EQ(chosen.algorithm, "SMPI's flat_tree");
  EXPECT_NEAR(chosen.merged().median() / (15 * plain_time(MiB)), 1, 0.01);
}

TEST_F(LibraryCollectives, ANonBlockingOneIsLogarithmicAndAdvancesWhileRanksDoOtherThings) {
  const std::string out = scratch_.path("result.json");
  const auto time_of = [&](const char* microseconds_asleep) {
    return run_time_of(
        mpitwin({"exec", "--platform", plain_, "--ranks", "64", "--launches", "1", "--no-compute",
                 "--out", out, "--", built_with("smpicc", "overlap.c"), microseconds_asleep}));
  };
  // Six rounds, and the message by which a rank tells itself of the end.
  EXPECT_NEAR(time_of("0"), 6 * plain_time(8) + plain_time(0), 1e-6);
  EXPECT_NEAR(time_of("1000"), 1e-3, 1e-6);
  EXPECT_EQ(results::load(out).series.at(0).algorithm, "allreduce: recursive_doubling");
}

}  // namespace
}  // namespace mpitwin::test

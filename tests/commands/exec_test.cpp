#include "mpitwin/results/json.hpp"
#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

class Exec : public testing::Test {
 protected:
  process::Captured exec(const std::vector<std::string>& arguments) const {
    std::vector<std::string> words{"exec", "--platform", platform_, "--ranks", "2"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return mpitwin(words);
  }

  Scratch scratch_;
  std::string platform_ = scratch_.write("plain.xml", plain_platform(2));
};

class ExecOnSim : public Exec {
  void SetUp() override { REQUIRE_SIMGRID(); }
};

class ExecOnMpi : public Exec {
  void SetUp() override {
    REQUIRE_MPI();
    REQUIRE_PROGRAM("mpicc");
  }
};

TEST_F(ExecOnSim, TimesCAndCxxAsTheClosedFormDoes) {
  for (const std::string& program : {built_with("smpicc"), built_with("smpicxx", "user.cpp")}) {
    EXPECT_NEAR(run_time_of(exec({"--no-compute", "--", program, "send"})), plain_time(1e6), 1e-6);
  }
}

TEST_F(ExecOnSim, KnowsAProgramThatNamesNoLibrary) {
  const std::string program = built_with("smpicc", "bare.c");
  EXPECT_TRUE(exits(exec({"--launches", "1", "--", program}), 0));
  EXPECT_TRUE(contains(exec({"--backend", "mpi", "--", program}).errors, "Build it with mpicc"));
}

TEST_F(ExecOnSim, TimesFortran) {
  REQUIRE_PROGRAM("gfortran");
  EXPECT_NEAR(run_time_of(exec({"--no-compute", "--", built_with("smpif90", "user.f90")})),
              plain_time(1e6), 1e-6);
}

TEST_F(ExecOnSim, CountsComputationUnlessToldNotTo) {
  const std::string program = built_with("smpicc");
  EXPECT_NEAR(run_time_of(exec({"--launches", "1", "--", program, "compute"})), 0.05, 0.02);
  EXPECT_LT(run_time_of(exec({"--launches", "1", "--no-compute", "--", program, "compute"})), 1e-4);
}

TEST_F(ExecOnSim, TheNoiseOfATwinGivesAnInterval) {
  std::string table;
  for (int sample = 0; sample < 200; ++sample) {
    for (const int bytes : {8, 1000, 100'000, 1'000'000, 2'000'000})
      table += std::to_string(bytes) + "," +
               std::to_string((1e-3 + bytes / 1e9) * (1 + sample / 400.0)) + "\n";
  }
  const std::string measured = scratch_.write("times.csv", "size,duration\n" + table);
  ASSERT_TRUE(exits(mpitwin({"calibrate", measured, "--hosts", "2", "--out", platform_}), 0));
  const std::string out = scratch_.path("result.json");
  const std::vector<std::string> arguments{"--no-compute",       "--out", out, "--",
                                           built_with("smpicc"), "send"};
  const process::Captured first = exec(arguments);
  EXPECT_TRUE(contains(first.output, "97% interval"));
  const stats::Histogram times = results::load(out).series.at(0).merged();
  EXPECT_EQ(times.count(), 6U);
  EXPECT_LT(times.min(), times.max());
  EXPECT_EQ(exec(arguments).output, first.output);
}

TEST_F(ExecOnSim, PassesArgumentsAsTyped) {
  EXPECT_TRUE(contains(
      exec({"--", built_with("smpicc"), "echo", "a b", "--help", "[x,y]", "--", "run"}).output,
      "<a b><--help><[x,y]><--><run>\nrun time"));
}

TEST_F(ExecOnSim, ADeadlockOrAbortExitsThree) {
  const process::Captured deadlock = exec({"--", built_with("smpicc"), "deadlock"});
  EXPECT_TRUE(exits(deadlock, 3));
  EXPECT_TRUE(contains(deadlock.errors, "deadlock"));
  EXPECT_TRUE(exits(exec({"--", built_with("smpicc"), "abort"}), 3));
}

TEST_F(ExecOnSim, RefusesWhatItCannotRun) {
  EXPECT_TRUE(exits(exec({"--", scratch_.path("absent")}), 2));
  EXPECT_TRUE(exits(exec({"--set", "sizes=8", "--", built_with("smpicc"), "send"}), 2));
  const process::Captured native = exec({"--", "true"});
  EXPECT_TRUE(exits(native, 2));
  EXPECT_TRUE(contains(native.errors, "Build it with smpicc"));
}

TEST_F(ExecOnMpi, TimesFromInitToFinalize) {
  const process::Captured ran =
      exec({"--backend", "mpi", "--", built_with("mpicc"), "compute", "a b", "$HOME"});
  EXPECT_GE(run_time_of(ran), 0.05);
  EXPECT_TRUE(contains(ran.output, "<a b><$HOME>"));
  EXPECT_FALSE(contains(ran.errors, "MPI_Finalize"));
}

TEST_F(ExecOnMpi, SeesFortransFinalize) {
  REQUIRE_PROGRAM("gfortran");
  const process::Captured ran = exec({"--backend", "mpi", "--", built_with("mpif90", "user.f90")});
  EXPECT_GT(run_time_of(ran), 0);
  EXPECT_FALSE(contains(ran.errors, "MPI_Finalize"));
}

TEST_F(ExecOnMpi, AHangExitsThree) {
  const process::Captured hung =
      exec({"--backend", "mpi", "--timeout", "0.5", "--", built_with("mpicc"), "deadlock"});
  EXPECT_TRUE(exits(hung, 3));
  EXPECT_TRUE(contains(hung.errors, "deadlocked"));
}

TEST_F(ExecOnMpi, RefusesAProgramForTheSimulator) {
  REQUIRE_SIMGRID();
  const process::Captured ran = exec({"--backend", "mpi", "--", built_with("smpicc"), "send"});
  EXPECT_TRUE(exits(ran, 2));
  EXPECT_TRUE(contains(ran.errors, "Build it with mpicc"));
}

TEST_F(ExecOnMpi, RefusesAnotherLibrarysLauncher) {
  REQUIRE_PROGRAM("mpicc.mpich");
  REQUIRE_PROGRAM("mpiexec.openmpi");
  const process::Captured ran = exec({"--backend", "mpi", "--launcher", "mpiexec.openmpi", "--",
                                      built_with("mpicc.mpich"), "send"});
  EXPECT_TRUE(exits(ran, 2));
  EXPECT_TRUE(contains(ran.errors, "--launcher mpiexec.mpich"));
}

}  // namespace
}  // namespace mpitwin::test

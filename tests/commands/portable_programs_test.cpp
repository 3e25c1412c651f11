#include <fmt/core.h>

#include <algorithm>

#include "user_programs.hpp"

namespace mpitwin::test {
namespace {

struct PortableProgram {
  std::string source;
  int ranks = 0;
  /// Then its messages differ from run to run.
  bool has_wildcards = false;

  friend std::ostream& operator<<(std::ostream& out, const PortableProgram& program) {
    return out << program.source;
  }
};

/// Powers of two and other counts take different paths through most collectives.
const std::vector<PortableProgram> portable_programs{{"last_send.c", 4},
                                                     {"last_isend.c", 5},
                                                     {"last_reduce.c", 6},
                                                     {"exit_code.c", 4},
                                                     {"communicators.c", 7},
                                                     {"cartesian.c", 6},
                                                     {"strided_types.c", 5},
                                                     {"structures.c", 4},
                                                     {"own_reduction.c", 7},
                                                     {"non_commutative.c", 6},
                                                     {"in_place.c", 6},
                                                     {"vector_collectives.c", 7},
                                                     {"scans.c", 5},
                                                     {"task_farm.c", 4, true},
                                                     {"probes.c", 4},
                                                     {"persistent.c", 4},
                                                     {"non_blocking_collectives.c", 5},
                                                     {"sparse_exchange.c", 5, true},
                                                     {"one_sided.c", 4},
                                                     {"sample_sort.cpp", 8},
                                                     {"integral.f90", 4}};

/// A twin of a fast network, with noise and with overheads at both ends. Beside it, quiet.xml
/// has no noise.
std::string planted_twin(const Scratch& scratch) {
  std::vector<std::string> words{"calibrate", "--hosts", "8"};
  for (const auto& [metric, fixed, per_byte] :
       {std::tuple("one_way_time", 2e-6, 1e-10), std::tuple("send_overhead", 3e-7, 2e-11),
        std::tuple("receive_overhead", 4e-7, 2e-11)}) {
    std::string table = "size,duration\n";
    for (int bytes = 1; bytes <= 1 << 20; bytes *= 4) {
      for (int sample = 0; sample < 50; ++sample)
        table += fmt::format("{},{}\n", bytes, (fixed + bytes * per_byte) * (1 + sample / 200.0));
    }
    words.push_back(scratch.path(fmt::format("{}.json", metric)));
    const process::Captured imported = mpitwin(
        {"import", scratch.write("times.csv", table), "--metric", metric, "--out", words.back()});
    if (!imported.exit.succeeded()) throw RunError(imported.errors);
  }
  words.insert(words.end(), {"--out", scratch.path("fast.xml")});
  EXPECT_TRUE(exits(mpitwin(words), 0));
  words.back() = scratch.path("quiet.xml");
  words.emplace_back("--no-noise");
  EXPECT_TRUE(exits(mpitwin(words), 0));
  return scratch.path("fast.xml");
}

std::string emulated_twin(const Scratch& scratch) {
  EXPECT_TRUE(
      exits(mpitwin({"calibrate", source_path("validation/emulated/recorded/calibration.json"),
                     "--out", scratch.path("emu.xml")}),
            0));
  return scratch.path("emu.xml");
}

std::vector<std::string> sorted_lines_of(const process::Captured& command) {
  std::vector<std::string> lines;
  for (const std::string_view line : lines_of(command.output)) {
    if (!line.empty() && !line.starts_with("run time")) lines.emplace_back(line);
  }
  std::ranges::sort(lines);
  return lines;
}

class OnTwins : public testing::TestWithParam<PortableProgram> {};

TEST_P(OnTwins, PrintsWhatItPrintsOnRealMpiAndTakesAsLongAsItsTrace) {
  REQUIRE_SIMGRID();
  REQUIRE_MPI();
  const std::string source = "portable/" + GetParam().source;
  const std::string compiler = source.ends_with(".c")     ? "mpicc"
                               : source.ends_with(".cpp") ? "mpicxx"
                                                          : "mpif90";
  REQUIRE_PROGRAM(compiler == "mpif90" ? "gfortran" : compiler);
  static const Scratch scratch;
  static const std::vector twins{planted_twin(scratch), emulated_twin(scratch)};

  const std::string ranks = std::to_string(GetParam().ranks);
  const bool fails = GetParam().source == "exit_code.c";
  const process::Captured real = mpitwin({"record", "--out", scratch.path("trace"), "--ranks",
                                          ranks, "--", built_with(compiler, source)});
  ASSERT_TRUE(exits(real, fails ? 3 : 0));
  ASSERT_FALSE(sorted_lines_of(real).empty());
  for (const std::string& twin : twins) {
    SCOPED_TRACE(twin);
    const process::Captured simulated =
        mpitwin({"exec", "--platform", twin, "--ranks", ranks, "--launches", "1", "--timeout", "30",
                 "--set", twin == twins.front() ? "ranks_per_host=1" : "ranks_per_host=2", "--",
                 built_with("s" + compiler, source)});
    EXPECT_TRUE(exits(simulated, real.exit.status));
    EXPECT_EQ(sorted_lines_of(simulated), sorted_lines_of(real));
    EXPECT_TRUE(contains(simulated.errors + simulated.output, fails ? "status 7" : "run time"));
  }
  if (fails) {
    EXPECT_TRUE(contains(real.errors, "its trace is whole"));
    return;
  }

  const auto time_of = [&](std::vector<std::string> words) {
    words.insert(words.begin() + 1, {"--platform", scratch.path("quiet.xml"), "--ranks", ranks,
                                     "--launches", "1", "--no-compute"});
    return run_time_of(mpitwin(words));
  };
  const double replayed = time_of({"replay", scratch.path("trace")});
  const double run = time_of({"exec", "--", built_with("s" + compiler, source)});
  EXPECT_NEAR(replayed / run, 1, GetParam().has_wildcards ? 0.7 : 0.01);
}

INSTANTIATE_TEST_SUITE_P(Portable, OnTwins, testing::ValuesIn(portable_programs),
                         [](const auto& test) {
                           return test.param.source.substr(0, test.param.source.find('.'));
                         });

}  // namespace
}  // namespace mpitwin::test

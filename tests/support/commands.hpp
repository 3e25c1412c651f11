#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/results/result.hpp"
#include "support/files.hpp"

namespace mpitwin::test {

/// A built program, such as "mpitwin-smpi".
std::string program_path(const std::string& name);
bool has_program(const std::string& name);
#define REQUIRE_SIMGRID() \
  if (!::mpitwin::test::has_program("mpitwin-smpi")) GTEST_SKIP() << "built without SimGrid"
#define REQUIRE_MPI() \
  if (!::mpitwin::test::has_program("mpitwin-mpi")) GTEST_SKIP() << "built without MPI"

/// Runs `mpitwin ARGUMENTS...`.
process::Captured mpitwin(std::vector<std::string> arguments,
                          std::map<std::string, std::string> environment = {});

/// For EXPECT_TRUE: on failure it prints what the command printed.
testing::AssertionResult exits(const process::Captured& command, int status);

/// `mpitwin run` of the scenario `toml`, which must succeed: throws RunError otherwise.
results::Result run_scenario(const std::string& toml,
                             const std::vector<std::string>& arguments = {});

/// The median of the series with this key. Throws RunError if there is none.
double median_of(const results::Result& result, const results::Key& key);

/// A SimGrid cluster of hosts n0, n1 and so on, each on a full-duplex link of its own: between two
/// of them, `bytes` take `plain_time(bytes)`.
std::string plain_platform(int hosts);
constexpr double plain_time(double bytes) { return 2 * 10e-6 + bytes / 1e9; }

}  // namespace mpitwin::test

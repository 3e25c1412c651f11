#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/kernels/catalogue.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

TEST(KernelsCommand, ShowsKeysWithTheirDefaultsAndWhatIsJudged) {
  EXPECT_TRUE(contains(mpitwin({"kernels"}).output, "pair_latency"));
  const process::Captured shown = mpitwin({"kernels", "ping_pong"});
  EXPECT_TRUE(contains(shown.output, "pair = [0, 1]"));
  EXPECT_TRUE(contains(shown.output, "late_receiver_send_time"));
  EXPECT_TRUE(contains(mpitwin({"kernels", "ping"}).errors, "did you mean"));
}

TEST(KernelsCommand, EveryDefaultThatInitWritesIsAccepted) {
  const Scratch scratch;
  ASSERT_TRUE(exits(mpitwin({"init", scratch.path("s.toml")}), 0));
  const std::string text = read_file(scratch.path("s.toml"));
  std::string uncommented;
  for (const std::string_view line :
       lines_of(std::string_view(text).substr(text.find("# [[kernel]]"))))
    uncommented += fmt::format("{}\n", line.substr(std::min<std::size_t>(line.size(), 2)));
  const scenario::Scenario all = scenario::parse(uncommented, "all.toml");
  ASSERT_EQ(all.kernels.size(), kernels::catalogue().size());
  kernels::Job job;
  job.place(
      transformed(std::string("abcdefghijklmnop"), [](char name) { return std::string(1, name); }));
  for (const scenario::KernelRequest& request : all.kernels)
    EXPECT_NO_THROW(kernels::prepare(request, job)) << request.name;
}

TEST(KernelsCommand, ABadKeyIsRefusedBeforeAnyLauncherStarts) {
  REQUIRE_MPI();
  const Scratch scratch;
  const std::string launcher =
      scratch.write("mpirun", "#!/bin/sh\ncase $* in *mpitwin-mpi*) touch \"$0.started\";; esac\n");
  std::filesystem::permissions(launcher, std::filesystem::perms::owner_all);
  const process::Captured run =
      mpitwin({"run", scratch.write("s.toml", "[[kernel]]\nname = 'ping_pong'\nsizes = 'big'\n"),
               "--backend", "mpi", "--launcher", launcher, "--out", scratch.path("r.json")});
  EXPECT_TRUE(exits(run, 2));
  EXPECT_TRUE(contains(run.errors, "s.toml:3"));
  EXPECT_FALSE(std::filesystem::exists(launcher + ".started"));
}

}  // namespace
}  // namespace mpitwin::test

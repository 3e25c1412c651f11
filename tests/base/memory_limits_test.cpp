#include "mpitwin/base/memory_limits.hpp"

#include "mpitwin/base/files.hpp"
#include "support/files.hpp"

namespace mpitwin {
namespace {

TEST(MemoryLimits, TheTightestCgroupAroundTheProcessCounts) {
  const test::Scratch root;
  make_directory(root.path("proc/self"));
  make_directory(root.path("sys/fs/cgroup/job/step"));
  EXPECT_EQ(resident_limit(root.path()).kind, MemoryLimit::Kind::machine);

  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/step/memory.events", "oom 3\noom_kill 2\n");
  root.write("sys/fs/cgroup/job/memory.max", "67108864\n");
  root.write("sys/fs/cgroup/memory.max", "134217728\n");
  EXPECT_EQ(resident_limit(root.path()).describe(), "the cgroup's memory limit of 64 MiB");
  EXPECT_EQ(out_of_memory_kills(root.path()), 2U);
}

TEST(MemoryLimits, OlderCgroupsCountToo) {
  const test::Scratch root;
  make_directory(root.path("proc/self"));
  make_directory(root.path("sys/fs/cgroup/memory/job"));
  root.write("proc/self/cgroup", "5:pids:/other\n4:memory:/job\n0::/\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "33554432\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(resident_limit(root.path()).bytes, 32 * MiB);
}

}  // namespace
}  // namespace mpitwin

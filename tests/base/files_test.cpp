#include "mpitwin/base/files.hpp"

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "support/files.hpp"

namespace mpitwin {
namespace {

TEST(Files, AByteOrderMarkIsDropped) {
  const test::Scratch scratch;
  EXPECT_EQ(read_file(scratch.write("a", "\xEF\xBB\xBFtext")), "text");
}

TEST(Files, WhatCannotBeReadIsNamed) {
  const test::Scratch scratch;
  const auto reading = [](const std::string& path) {
    return test::refusal([&] { read_file(path, 16); });
  };
  EXPECT_TRUE(test::contains(reading(scratch.path("absent")), "absent: cannot read"));
  EXPECT_TRUE(test::contains(reading(scratch.path()), "cannot read"));
  EXPECT_TRUE(test::contains(reading(scratch.write("wide", std::string("a\0b\0", 4))), "UTF-16"));
  EXPECT_TRUE(test::contains(reading("/dev/zero"), "limit of 16 B"));
}

TEST(Files, AWriteThatRunsOutOfRoomLeavesTheEarlierFile) {
  const test::Scratch scratch;
  const std::string path = scratch.write("result", "earlier");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string message = test::refusal([&] { write_file(path, std::string(5000, 'x')); });
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_TRUE(test::contains(message, "cannot write"));
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Files, APathThatCannotBeExaminedIsBadInput) {
  const test::Scratch scratch;
  const std::string path = scratch.path(std::string(300, 'a'));
  EXPECT_TRUE(test::contains(test::refusal([&] { require_writable(path); }), "cannot write"));
  EXPECT_TRUE(test::contains(test::refusal([&] { write_file(path, ""); }), "cannot write"));
}

}  // namespace
}  // namespace mpitwin

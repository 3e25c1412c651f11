#include "mpitwin/studies/exec/binary.hpp"

#include <algorithm>
#include <filesystem>

#include "support/files.hpp"

namespace mpitwin::exec {
namespace {

TEST(Binary, ListsTheLibrariesOfThisTest) {
  EXPECT_TRUE(std::ranges::any_of(needed_libraries("/proc/self/exe"),
                                  [](const auto& name) { return name.starts_with("libc."); }));
}

TEST(Binary, AScriptOrACutOffProgramNeedsNone) {
  const test::Scratch scratch;
  EXPECT_TRUE(needed_libraries(scratch.write("script", "#!/bin/sh\n# libsimgrid.so\n")).empty());
  std::filesystem::copy_file("/bin/sh", scratch.path("cut"));
  std::filesystem::resize_file(scratch.path("cut"), 1000);
  EXPECT_TRUE(needed_libraries(scratch.path("cut")).empty());
}

TEST(Binary, TellsMpiLibrariesApart) {
  EXPECT_EQ(library_among({"libm.so.6", "libsimgrid.so.3.32"}), Library::smpi);
  EXPECT_EQ(library_among({"libmpi.so.40"}), Library::open_mpi);
  EXPECT_EQ(library_among({"libmpi_mpifh.so.40"}), Library::open_mpi);
  EXPECT_EQ(library_among({"libmpi.so.12"}), Library::mpich);
  EXPECT_EQ(library_among({"libmpichfort.so.12"}), Library::mpich);
  EXPECT_EQ(library_among({"libc.so.6"}), Library::unknown);
}

}  // namespace
}  // namespace mpitwin::exec

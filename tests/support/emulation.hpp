#pragma once

#include "support/commands.hpp"

namespace mpitwin::test {

/// Whether this machine lets an ordinary user make the namespaces of an emulated cluster. It asks
/// util-linux, so that a fault of mpitwin's own fails the tests instead of skipping them.
inline bool has_user_namespaces() {
  return process::find_on_path("unshare") &&
         process::capture({{"unshare", "--user", "--map-root-user", "--net", "--mount", "--pid",
                            "--fork", "--mount-proc", "true"}})
             .exit.succeeded();
}

}  // namespace mpitwin::test

#define REQUIRE_EMULATION() \
  REQUIRE_MPI();            \
  if (!::mpitwin::test::has_user_namespaces()) GTEST_SKIP() << "user namespaces are unavailable"

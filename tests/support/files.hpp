#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>

namespace mpitwin::test {

/// A path in the checkout.
std::string source_path(const std::string& relative);

/// A path in the public measurements, which are not part of the project: under $MPITWIN_DATA, or
/// ../shared/data. Tests that need them start with REQUIRE_PUBLIC_DATA().
std::string data_path(const std::string& relative);
bool has_public_data();
#define REQUIRE_PUBLIC_DATA() \
  if (!::mpitwin::test::has_public_data()) GTEST_SKIP() << "the public measurements are absent"

/// A fresh directory, with a space in its name, that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name = "") const { return directory_ + "/" + name; }
  /// Returns the new file's path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::string directory_;
};

/// The message of the InputError that `action` throws, or "(accepted)".
std::string refusal(const std::function<void()>& action);

/// For EXPECT_TRUE: on failure it prints both strings.
testing::AssertionResult contains(std::string_view text, std::string_view part);

}  // namespace mpitwin::test

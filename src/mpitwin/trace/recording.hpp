#pragma once

#include <filesystem>
#include <string>

namespace mpitwin::trace {

/// A trace in the making: a directory beside it, where ranks write their logs. Until `finish`
/// succeeds, an earlier trace stays as it was.
class Recording {
 public:
  /// `out` is a directory or, ending in ".otf2", the anchor file. Throws InputError if it cannot be
  /// written, or if that would replace something that is no trace.
  explicit Recording(const std::string& out);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  /// "NAME=directory", for the environment of the ranks.
  std::string variable() const;
  /// How many ranks have begun theirs.
  int logs() const;
  /// Makes the archive, and returns its anchor file. Throws RunError if a rank's log is not whole.
  std::string finish(int ranks, const std::string& description) const;

 private:
  std::filesystem::path anchor_;
  std::filesystem::path logs_;
  bool made_directory_ = false;
};

}  // namespace mpitwin::trace

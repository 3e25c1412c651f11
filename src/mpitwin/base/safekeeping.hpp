#pragma once

#include <string>
#include <string_view>

/// Keeps what took long to measure from being lost.
namespace mpitwin {

/// As `write_file`. If that fails, as on a full disk, it puts `content` wherever else there is
/// room, and in the end on standard error, and throws a RunError that says where.
void write_or_rescue(const std::string& path, std::string_view content);

/// While it lives, no other command gets one for the same directory. A killed command's lock is
/// void.
class DirectoryLock {
 public:
  /// Throws InputError if the directory is taken.
  explicit DirectoryLock(const std::string& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace mpitwin

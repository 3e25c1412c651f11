#include "mpitwin/base/safekeeping.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/this_process.hpp"

namespace mpitwin {
namespace {

/// In a new directory under `parent`, so that it replaces nothing.
std::optional<std::string> rescue_into(const std::string& parent, const std::string& name,
                                       std::string_view content) {
  std::string directory = parent + "/mpitwin-rescued-XXXXXX";
  if (parent.empty() || mkdtemp(directory.data()) == nullptr) return std::nullopt;
  try {
    write_file(directory + '/' + name, content);
    return directory + '/' + name;
  } catch (const InputError&) {
    rmdir(directory.c_str());
    return std::nullopt;
  }
}

bool is_still_at(int descriptor, const std::string& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

void write_or_rescue(const std::string& path, std::string_view content) {
  std::string cause;
  try {
    return write_file(path, content);
  } catch (const InputError& error) {
    cause = error.what();
  }
  // The home directory first: a batch job's temporary files end with it.
  for (const std::string& parent :
       {environment_value("HOME"), environment_value("TMPDIR"), std::string("/var/tmp"),
        std::string("/tmp"), std::string("/dev/shm")}) {
    if (const auto kept = rescue_into(parent, std::filesystem::path(path).filename(), content))
      throw RunError(fmt::format("{}\nNothing is lost: it is in {}", cause, *kept));
  }
  fmt::print(stderr, "{}", content);
  throw RunError(cause + "\nNo other place had room, so its content is printed above.");
}

DirectoryLock::DirectoryLock(const std::string& directory) : path_(directory + "/.mpitwin-lock") {
  // Its last holder may remove the file between our opening and our locking it.
  while (descriptor_ < 0) {
    const int opened = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (opened < 0)
      throw InputError({directory}, fmt::format("cannot write: {}", std::strerror(errno)));
    const bool is_taken = flock(opened, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && is_still_at(opened, path_)) {
      descriptor_ = opened;
    } else {
      close(opened);
    }
    if (is_taken) {
      throw InputError({directory},
                       "another mpitwin is writing here; wait for it, or give another --out");
    }
  }
}

DirectoryLock::~DirectoryLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace mpitwin

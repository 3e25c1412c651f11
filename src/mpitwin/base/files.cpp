#include "mpitwin/base/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "mpitwin/base/error.hpp"

namespace mpitwin {
namespace {

/// Returns errno, or 0.
int write_whole(const std::string& path, std::string_view content, bool durably) {
  std::FILE* const file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return errno;
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
                       std::fflush(file) == 0 && (!durably || fsync(fileno(file)) == 0);
  const int error = written ? 0 : errno;
  return std::fclose(file) != 0 && written ? errno : error;
}

/// Devices and pipes, such as /dev/stdout, are written to and never replaced.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

}  // namespace

std::string read_file(const std::string& path, Bytes limit) {
  const InputError too_large({path}, "is larger than the limit of " + format_bytes(limit));
  std::error_code no_size;
  if (std::filesystem::file_size(path, no_size) > limit && !no_size) throw InputError(too_large);

  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 14> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > limit) throw InputError(too_large);
  }
  if (!file.eof()) throw InputError({path}, fmt::format("cannot read: {}", std::strerror(errno)));
  if (text.find('\0') != std::string::npos) {
    throw InputError({path}, "holds NUL bytes (binary or UTF-16); save it as UTF-8 text");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

void write_file(const std::string& path, std::string_view content) {
  int error = 0;
  if (is_stream(path)) {
    error = write_whole(path, content, false);
  } else {
    std::error_code unreachable;
    const std::string target = std::filesystem::weakly_canonical(path, unreachable);  // keep links
    if (unreachable) throw InputError({path}, "cannot write: " + unreachable.message());
    // Not the thread's id, which machines that share a file system can have in common.
    const std::string draft = fmt::format("{}.{:08x}.tmp", target, std::random_device()());
    error = write_whole(draft, content, true);
    if (error == 0 && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
    if (error != 0) std::remove(draft.c_str());
  }
  if (error != 0) throw InputError({path}, fmt::format("cannot write: {}", std::strerror(error)));
}

void require_directory_name(const std::string& path) {
  if (path.empty()) throw InputError("the output directory has no name");
}

void make_directory(const std::string& path) {
  require_directory_name(path);
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw InputError({path}, "cannot create the directory: " + error.message());
}

void require_writable(const std::string& path) {
  if (path.empty()) throw InputError("the output file has no name");
  if (is_stream(path)) return;
  std::error_code unreachable;
  const std::filesystem::file_status status = std::filesystem::status(path, unreachable);
  if (!status_known(status)) throw InputError({path}, "cannot write: " + unreachable.message());
  if (is_directory(status)) throw InputError({path}, "is a directory, not a file");
  if (access(std::filesystem::absolute(path).parent_path().c_str(), W_OK) != 0) {
    throw InputError({path}, fmt::format("cannot write: {}", std::strerror(errno)));
  }
}

}  // namespace mpitwin

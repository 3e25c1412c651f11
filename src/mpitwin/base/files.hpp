#pragma once

#include <string>
#include <string_view>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin {

/// The UTF-8 text of a file, without a byte-order mark. Throws InputError.
std::string read_file(const std::string& path, Bytes limit = limits::file_bytes);

/// Writes beside `path` and then renames, so a failure leaves an earlier file as it was.
void write_file(const std::string& path, std::string_view content);

/// With its parents, unless it is there. Throws InputError.
void make_directory(const std::string& path);

/// Refuses an empty name, as an unset shell variable gives: files in it would land in the root.
void require_directory_name(const std::string& path);

/// Throws InputError now if `write_file` could not create `path` after a long run.
void require_writable(const std::string& path);

}  // namespace mpitwin

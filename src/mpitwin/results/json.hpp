#pragma once

#include <string>
#include <string_view>

#include "mpitwin/results/result.hpp"

/// The stored form of a result; docs/formats.md describes it.
namespace mpitwin::results {

inline constexpr int format_version = 2;

/// One line of JSON.
std::string to_json(const Result& result);
/// Throws InputError, naming `file`, if the text is cut off, corrupt or from a newer release.
Result from_json(std::string_view text, const std::string& file);

void save(const Result& result, const std::string& path);
Result load(const std::string& path);

/// Where a failed run keeps its finished series: `path`, unless an earlier file is there.
std::string partial_path(const std::string& path);

}  // namespace mpitwin::results

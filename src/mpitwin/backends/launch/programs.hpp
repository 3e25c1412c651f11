#pragma once

#include <string>

#include "mpitwin/backends/options.hpp"

/// The programs and files that come with this one. Each function throws InputError, saying what to
/// install, if the build lacks it.
namespace mpitwin::launch {

std::string simulator_program();
std::string rank_program(const Options& options);

/// A file such as "platforms/flat.xml".
std::string shipped_file(const std::string& name);

/// The user's `path` or, if nothing is there, the shipped file of that name. Does not throw.
std::string find_shipped(const std::string& path);

}  // namespace mpitwin::launch

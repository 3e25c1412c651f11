#pragma once

#include <string>

#include "mpitwin/trace/archive.hpp"

namespace mpitwin::trace {

/// Adds a recorder's log to `archive` as its next rank. Throws RunError if the log is not whole.
void convert_log(const std::string& path, int rank, Archive& archive);

}  // namespace mpitwin::trace

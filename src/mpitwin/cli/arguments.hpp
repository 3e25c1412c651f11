#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/base/units.hpp"

/// Arguments that several commands take. Each function throws InputError for a bad one.
namespace mpitwin::cli {

Bytes size_argument(std::string_view text);
/// Each of `texts` may be a list with commas; `otherwise` if there are none.
std::vector<Bytes> sizes_or(const std::vector<std::string>& texts, std::vector<Bytes> otherwise);

/// `--tolerance` as a fraction.
double tolerance_argument(double percent);

/// Refuses, before any work, an output file that cannot be written or would replace an input.
void require_output(const std::string& out, const std::vector<std::string>& inputs);

}  // namespace mpitwin::cli

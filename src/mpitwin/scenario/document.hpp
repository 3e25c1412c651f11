#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/scenario/settings.hpp"

/// A scenario's TOML, before any key has a meaning.
namespace mpitwin::scenario {

struct Document {
  Settings top;
  std::vector<Settings> kernels;
  std::vector<Settings> faults;
};

/// Keys are read in any letter case. Throws InputError.
Document parse_document(std::string_view toml, const std::string& file);

/// A value as typed on a command line: TOML, or else bare words between commas, such as 8,16KiB.
Value parse_value(std::string_view text, const Location& where);

std::string to_toml(const Document& document);

}  // namespace mpitwin::scenario

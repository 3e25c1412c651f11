#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mpitwin/topology/simgrid/values.hpp"

/// A platform file's elements, under the names that they have in version 4.1 of the format.
namespace mpitwin::topology {

struct Element {
  std::string tag;
  std::size_t line = 0;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<Element> children;

  /// Empty if it is absent.
  const std::string& operator[](std::string_view attribute) const;
  Props props() const;
};

struct PlatformDocument {
  Element platform;
  /// SimGrid 3.32's own, stricter parser takes the file.
  bool is_current = true;
};

/// Checks the tags and attributes, but not their values.
PlatformDocument parse_platform_document(std::string_view text, Findings& findings);

}  // namespace mpitwin::topology

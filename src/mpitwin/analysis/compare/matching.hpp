#pragma once

#include <map>
#include <vector>

#include "mpitwin/results/result.hpp"

namespace mpitwin::compare {

/// Finds the counterpart of a measured series in another result, which must outlive this.
class Counterparts {
 public:
  Counterparts(const results::Result& measured, const results::Result& other);

  /// The series with the same key. Failing that, where levels do not tell series apart on either
  /// side, the one that differs in level alone; an unknown level prefers off_node. Else null.
  const results::Series* of(const results::Key& measured) const;

 private:
  using ByLevel = std::map<results::Key, std::map<std::string, const results::Series*>>;
  static ByLevel by_level(const results::Result& result);

  ByLevel measured_;
  ByLevel other_;
};

}  // namespace mpitwin::compare

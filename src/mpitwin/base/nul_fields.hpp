#pragma once

#include <string>
#include <vector>

namespace mpitwin {

/// The texts that lie end to end in `bytes`, each followed by a NUL.
inline std::vector<std::string> nul_terminated_fields(const std::string& bytes) {
  std::vector<std::string> fields;
  for (std::size_t start = 0; start < bytes.size(); start += fields.back().size() + 1) {
    fields.emplace_back(&bytes[start]);
  }
  return fields;
}

}  // namespace mpitwin

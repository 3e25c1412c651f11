#include "mpitwin/base/error.hpp"

#include <fmt/core.h>

namespace mpitwin {

std::string located(const Location& where, const std::string& message) {
  if (where.file.empty()) return message;
  if (where.line == 0) return fmt::format("{}: {}", where.file, message);
  return fmt::format("{}:{}: {}", where.file, where.line, message);
}

}  // namespace mpitwin

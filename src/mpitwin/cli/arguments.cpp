#include "mpitwin/cli/arguments.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::cli {

Bytes size_argument(std::string_view text) {
  if (const auto bytes = parse_bytes(text)) return *bytes;
  throw InputError(fmt::format("'{}' is not a size, such as 4096 or 16KiB", text));
}

std::vector<Bytes> sizes_or(const std::vector<std::string>& texts, std::vector<Bytes> otherwise) {
  std::vector<Bytes> sizes;
  for (const std::string& list : texts) {
    for (const std::string_view text : split(list, ',')) sizes.push_back(size_argument(text));
  }
  return sizes.empty() ? std::move(otherwise) : sizes;
}

double tolerance_argument(double percent) {
  if (percent >= 0 && percent <= 1e6) return percent / 100;
  throw InputError("--tolerance is a percentage from 0 on, such as 5");
}

void require_output(const std::string& out, const std::vector<std::string>& inputs) {
  require_writable(out);
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, out, absent)) {
      throw InputError({out}, "is an input too, and would be lost; give the output another name");
    }
  }
}

}  // namespace mpitwin::cli

#include "mpitwin/backends/emu/settings.hpp"

#include <fmt/core.h>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::emulation {
namespace {

[[noreturn]] void refuse_setting(std::string_view assignment, std::string_view expected) {
  throw InputError(fmt::format("--emu {}: expected {}", assignment, expected));
}

Bytes buffer_size(std::string_view assignment, std::string_view value) {
  const auto bytes = parse_bytes(value);
  if (!bytes || *bytes < 32 * KiB || *bytes > 256 * MiB)
    refuse_setting(assignment, "a size from 32KiB to 256MiB");
  return *bytes;
}

void assign(Settings& settings, std::string_view assignment) {
  const auto parts = split(assignment, '=');
  const std::string key = parts.size() == 2 ? lower_case(parts.front()) : "";
  const std::string_view value = parts.empty() ? "" : parts.back();
  if (key == "slowdown") {
    settings.slowdown = parse_number(value);
    if (settings.slowdown.value_or(0) < 1) refuse_setting(assignment, "a factor of 1 or more");
  } else if (key == "shaping") {
    settings.shaping = lower_case(value) == "on";
    if (!settings.shaping && lower_case(value) != "off") refuse_setting(assignment, "on or off");
  } else if (key == "queue") {
    settings.queue = buffer_size(assignment, value);
  } else if (key == "window") {
    settings.window = buffer_size(assignment, value);
  } else {
    refuse_setting(assignment, "slowdown=FACTOR, shaping=off, queue=SIZE or window=SIZE");
  }
}

}  // namespace

Settings parse_settings(const std::vector<std::string>& assignments) {
  Settings settings;
  for (const std::string& assignment : assignments) assign(settings, assignment);
  return settings;
}

}  // namespace mpitwin::emulation

#include "mpitwin/backends/sim/options.hpp"

#include <algorithm>
#include <charconv>

#include "mpitwin/base/error.hpp"

namespace mpitwin::simulator {
namespace {

[[noreturn]] void refuse_usage(const std::string& reason) {
  throw InputError(
      reason +
      "\nusage: mpitwin-sim --platform FILE.xml --hostfile FILE [--seed S] "
      "[--launch N] [--elapsed TEXT] [--count TEXT] [--cfg NAME:VALUE]... -- PROGRAM [ARG...]");
}

std::uint64_t parse_whole(const std::string& text, const std::string& what) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end) refuse_usage("'" + text + "' is not " + what);
  return number;
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  const auto end = std::ranges::find(arguments, "--");
  for (auto name = arguments.begin(); name != end; name += 2) {
    if (name + 1 == end) refuse_usage(*name + " is not an option with a value");
    const std::string& value = name[1];
    if (*name == "--platform") {
      options.platform = value;
    } else if (*name == "--hostfile") {
      options.hostfile = value;
    } else if (*name == "--seed") {
      options.seed = parse_whole(value, "a seed");
    } else if (*name == "--launch") {
      options.launch = parse_whole(value, "a launch's number");
    } else if (*name == "--elapsed") {
      options.elapsed_marker = value;
    } else if (*name == "--count") {
      options.count_marker = value;
    } else if (*name == "--cfg") {
      if (value.find(':') == std::string::npos) refuse_usage("--cfg takes NAME:VALUE");
      options.settings.push_back(value);
    } else {
      refuse_usage("unknown option " + *name);
    }
  }
  if (end != arguments.end()) options.program.assign(end + 1, arguments.end());
  if (options.platform.empty()) refuse_usage("--platform is missing");
  if (options.hostfile.empty()) refuse_usage("--hostfile is missing");
  if (options.program.empty()) refuse_usage("the program is missing");
  return options;
}

}  // namespace mpitwin::simulator

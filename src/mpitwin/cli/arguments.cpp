#include "mpitwin/cli/arguments.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::cli {
namespace {

/// "4", "4:1" or "3:2".
double oversubscription_in(const std::string& text) {
  constexpr double most = 1e6;
  const std::vector<std::string_view> sides = split(text, ':');
  const double below = parse_number(sides.front()).value_or(0);
  const double above = sides.size() == 1 ? 1 : parse_number(sides.back()).value_or(0);
  if (sides.size() <= 2 && above > 0 && below >= above && below <= most * above)
    return below / above;
  throw InputError(fmt::format(
      "--oversubscription cannot be '{}'; give what a switch's hosts can send over what its uplink "
      "carries, from 1 on, such as 4 or 3:2",
      text));
}

}  // namespace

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

Command& add_import_flags(Command& command, importers::Options& options) {
  return command
      .optional("--format", options.format,
                "Import: " + join(importers::format_names(), ", ") + " (default: by content)")
      .optional("--unit", options.unit, "Import: s, ms, us or ns, if the file does not say")
      .optional("--pattern", options.pattern, "Import: the collective, if the file does not say")
      .optional("--metric", options.metric, "Import: which ping_pong metric a table holds")
      .optional("--level", options.level,
                "Import: on_node or off_node, for a ping-pong; other_switch, also for a collective")
      .optional("--column", options.column, "Import: the heading or number of the time column")
      .optional("--size-column", options.size_column, "Import: that of the column of bytes")
      .optional("--ranks", options.ranks, "Import: a collective's ranks, if the file does not say")
      .optional("--ranks-per-host", options.ranks_per_host, "Import: how many shared a host")
      .flag("--round-trip", options.round_trip, "Import: a table holds whole round trips")
      .flag("--averages", options.averages, "Import: a table holds averages, not samples")
      .flag("--pool", options.pool, "Import: runs are launches of one thing, though they disagree");
}

results::Result load_and_warn(const std::vector<std::string>& paths,
                              const importers::Options& options) {
  results::Result result = importers::load_measurements(paths, options);
  for (const results::Note& note : result.notes) {
    if (note.kind == results::Note::Kind::warning && note.kernel.empty()) {
      fmt::print(stderr, "mpitwin: warning: {}\n", note.text);
    }
  }
  return result;
}

void ClusterArguments::add_to(Command& command) {
  command.optional("--cores", cores, "Of a host (default: as stated or measured, else one a rank)")
      .optional("--oversubscription", oversubscription,
                "Of the uplinks that nothing measured, such as 4 or 3:2");
}

calibrate::Options ClusterArguments::options() const {
  if (cores && (*cores < 1 || *cores > limits::ranks))
    throw InputError(fmt::format("--cores must be from 1 to {}", limits::ranks));
  calibrate::Options chosen{.cores = cores};
  if (!oversubscription.empty()) chosen.oversubscription = oversubscription_in(oversubscription);
  return chosen;
}

}  // namespace mpitwin::cli

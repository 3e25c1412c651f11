#include "mpitwin/cli/import_flags.hpp"

#include <fmt/core.h>

#include "mpitwin/base/text.hpp"

namespace mpitwin::cli {

Command& add_import_flags(Command& command, importers::Options& options) {
  return command
      .optional("--format", options.format,
                "Import: " + join(importers::format_names(), ", ") + " (default: by content)")
      .optional("--unit", options.unit, "Import: s, ms, us or ns, if the file does not say")
      .optional("--pattern", options.pattern, "Import: the collective, if the file does not say")
      .optional("--metric", options.metric, "Import: which ping_pong metric a table holds")
      .optional("--level", options.level, "Import: on_node or off_node, for a ping-pong")
      .optional("--column", options.column, "Import: the heading or number of the time column")
      .optional("--ranks", options.ranks, "Import: a collective's ranks, if the file does not say")
      .optional("--ranks-per-host", options.ranks_per_host, "Import: how many shared a host")
      .flag("--round-trip", options.round_trip, "Import: a table holds whole round trips")
      .flag("--averages", options.averages, "Import: a table holds averages, not samples");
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

}  // namespace mpitwin::cli

#include "mpitwin/results/import/importers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::importers {
namespace {

struct Format {
  std::string_view name;
  void (*read)(Reading&, const Section&);
  bool (*starts)(std::string_view keywords) = nullptr;
  bool (*continues)(std::string_view keywords) = nullptr;
};

constexpr Format formats[] = {{"osu", read_osu, starts_osu},
                              {"imb", read_imb, starts_imb, continues_imb},
                              {"nccl", read_nccl, starts_nccl},
                              {"perftest", read_perftest, starts_perftest},
                              {"gpcnet", read_gpcnet, starts_gpcnet},
                              {"netgauge", read_netgauge, starts_netgauge},
                              {"simgrid", read_simgrid},
                              {"netpipe", read_netpipe},
                              {"table", read_table}};

struct Part {
  const Format* format;
  Section section;
};

std::string one_of(const std::string& flag, const std::string& value,
                   const std::vector<std::string>& allowed) {
  std::string lower = lower_case(value);
  if (lower.empty() || std::ranges::count(allowed, lower) > 0) return lower;
  throw InputError(fmt::format("{} is '{}', not one of {}", flag, value, join(allowed, ", ")));
}

Options checked(Options options) {
  options.format = one_of("--format", options.format, format_names());
  options.level =
      one_of("--level", options.level, {"on_node", "off_node", level_name::other_switch});
  options.metric = one_of("--metric", options.metric,
                          {metric::of_a_message.begin(), metric::of_a_message.end()});
  if (!options.unit.empty() && !time_unit_in(keywords_of(options.unit))) {
    throw InputError(fmt::format("--unit is '{}', not one of s, ms, us, ns", options.unit));
  }
  if (!options.pattern.empty() && options.pattern != "ping_pong") {
    const std::string pattern = collective_named(keywords_of(options.pattern));
    if (pattern.empty()) {
      throw InputError(fmt::format(
          "--pattern is '{}', which is neither ping_pong nor a collective such as allreduce",
          options.pattern));
    }
    options.pattern = pattern;
  }
  for (const int count : {options.ranks.value_or(1), options.ranks_per_host.value_or(1)}) {
    if (count >= 1 && count <= limits::ranks) continue;
    throw InputError(fmt::format("--ranks and --ranks-per-host take 1 to {}", limits::ranks));
  }
  return options;
}

/// The runs that announce themselves, of any format. Each lasts until the next.
std::vector<Part> announced_parts(const Sheet& sheet) {
  std::vector<Part> parts;
  JobScript script;
  for (std::size_t index = 0; index < sheet.size(); ++index) {
    const std::string_view text = trim(sheet.text(index));
    if (text.empty() || (text[0] >= '0' && text[0] <= '9')) continue;
    const std::string keywords = keywords_of(text);
    const Format* const format = std::ranges::find_if(formats, [&](const Format& candidate) {
      return candidate.starts != nullptr && candidate.starts(keywords);
    });
    if (format == std::end(formats)) {
      script.read(text, keywords);
      continue;
    }
    const bool follows_its_kind = !parts.empty() && parts.back().format == format;
    if (follows_its_kind && format->continues != nullptr && format->continues(keywords)) continue;
    if (!parts.empty()) parts.back().section.end = index;
    parts.push_back({format, {index, sheet.size(), script.start_run(keywords)}});
  }
  return parts;
}

std::string_view format_of_rows(const Sheet& sheet) {
  for (std::size_t index = 0; index < std::min<std::size_t>(sheet.size(), 1000); ++index) {
    if (is_simgrid_row(sheet.line(index))) return "simgrid";
  }
  return holds_netpipe(sheet) ? "netpipe" : "table";
}

std::vector<Part> parts_of(const Sheet& sheet, const std::string& wanted) {
  std::vector<Part> parts = announced_parts(sheet);
  if (!parts.empty() && holds_netpipe_console(sheet))
    parts.push_back({std::ranges::find(formats, "netpipe", &Format::name), {0, sheet.size()}});
  std::erase_if(parts,
                [&](const Part& part) { return !wanted.empty() && part.format->name != wanted; });
  if (!parts.empty()) return parts;
  const Format* const format =
      std::ranges::find(formats, wanted.empty() ? format_of_rows(sheet) : wanted, &Format::name);
  if (format->starts != nullptr) {
    throw InputError({sheet.file()},
                     fmt::format("lacks the title or heading that {} output starts with; for bare "
                                 "rows give --format table",
                                 wanted));
  }
  return {{format, {0, sheet.size()}}};
}

/// The MPI library that a banner names with its version, to the end of that line.
std::string library_named_in(const Sheet& sheet) {
  for (std::size_t index = 0; index < sheet.size(); ++index) {
    const std::string_view line = sheet.text(index);
    for (const std::string_view start :
         {"Intel(R) MPI Library, Version ", "CRAY MPICH version ", "Open MPI v", "MVAPICH2 "}) {
      const std::size_t found = line.find(start);
      if (found == std::string_view::npos) continue;
      if (line.substr(found + start.size()).find_first_of("0123456789") == 0) {
        return std::string(trim(line.substr(found, 100)));
      }
    }
  }
  return {};
}

/// Single samples say all that an average of the same thing says.
void drop_displaced_averages(results::Result& result, const results::Result& other) {
  std::set<results::Key> sampled;
  for (const results::Series& series : other.series) {
    if (!series.averages_only) sampled.insert(series.key);
  }
  const auto dropped = std::erase_if(result.series, [&](const results::Series& series) {
    return series.averages_only && sampled.contains(series.key);
  });
  if (dropped > 0) {
    result.add_note({.text = "where one file holds single samples and another only their average, "
                             "the samples are kept"});
  }
}

void merge_measurement(results::Result& all, results::Result next) {
  drop_displaced_averages(all, next);
  drop_displaced_averages(next, all);
  if (all.failure.empty()) all.failure = next.failure;
  if (all.scenario.empty() && !next.scenario.empty()) {
    all.scenario = next.scenario;
    std::swap(all.provenance, next.provenance);
  }
  if (all.provenance.mpi_library.empty()) all.provenance.mpi_library = next.provenance.mpi_library;
  for (const auto& [name, value] : next.provenance.settings) {
    if (name.starts_with("imported ")) all.provenance.settings.emplace(name, value);
  }
  results::add_launch(all, std::move(next));
}

Import read_text(std::string_view text, const std::string& file, const Options& options) {
  const Options valid = checked(options);
  if (trim(text).empty()) throw InputError({file}, "is empty");
  if (text.starts_with("<?xml"))
    throw InputError({file}, "is XML, such as a platform or a twin, and not a measurement");
  const Sheet sheet(text, file);
  if (sheet.size() == 0) throw InputError({file}, "is empty");
  Reading reading(sheet, valid);
  std::set<std::string> found;
  const std::vector<Part> parts = parts_of(sheet, valid.format);
  if (valid.format.empty()) reading.leave_out_rows_above(parts.front().section.begin);
  for (const Part& part : parts) {
    part.format->read(reading, part.section);
    found.emplace(part.format->name);
  }
  if (!valid.column.empty() && !found.contains("table"))
    reading.note("--column is for plain tables (--format table); here the tool's headings decide");
  Import read = reading.finish();
  results::Provenance& provenance = read.result.provenance;
  provenance.backend = "import";
  provenance.mpitwin_version = version();
  provenance.mpi_library = library_named_in(sheet);
  provenance.settings["imported " + file] = join({found.begin(), found.end()}, ", ");
  return read;
}

Import read_measurement(const std::string& path, const Options& options) {
  const std::string text = read_file(path);
  if (!trim(text).starts_with('{')) return read_text(text, path, options);
  Import stored{results::from_json(text, path)};
  stored.runs.push_back({.where = {path}, .series = std::move(stored.result.series)});
  return stored;
}

/// By halves, because a merge takes time for all that was merged before.
results::Result merged(std::span<Import> files) {
  if (files.size() == 1) {
    files[0].result.series = as_launches(std::move(files[0].runs));
    return std::move(files[0].result);
  }
  results::Result all = merged(files.first(files.size() / 2));
  merge_measurement(all, merged(files.subspan(files.size() / 2)));
  return all;
}

results::Result pooled(std::span<Import> files, const Options& options) {
  std::vector<Run*> runs;
  for (Import& file : files) {
    for (Run& run : file.runs) runs.push_back(&run);
  }
  tell_apart(runs);
  const auto warnings = options.pool ? std::vector<std::string>() : check_agreement(runs);
  results::Result all = merged(files);
  for (const std::string& text : warnings) all.add_note({results::Note::Kind::warning, "", text});
  return all;
}

}  // namespace

std::vector<std::string> format_names() {
  return transformed(formats, [](const Format& format) { return std::string(format.name); });
}

results::Result import_text(std::string_view text, const std::string& file,
                            const Options& options) {
  Import read = read_text(text, file, options);
  return pooled({&read, 1}, options);
}

results::Result load_measurement(const std::string& path, const Options& options) {
  return load_measurements({path}, options);
}

results::Result load_measurements(const std::vector<std::string>& paths, const Options& options) {
  if (paths.empty()) throw InputError("name at least one measurement");
  auto files =
      transformed(paths, [&](const auto& path) { return read_measurement(path, options); });
  return pooled(files, options);
}

results::Table placement_table(const std::map<int, int>& sharing_by_ranks) {
  std::vector<results::SharingRow> rows;
  rows.reserve(sharing_by_ranks.size());
  for (const auto& [ranks, sharing] : sharing_by_ranks) rows.push_back({ranks, sharing});
  return table_of(std::move(rows));
}

std::optional<int> ranks_per_host(const results::Result& imported, int ranks) {
  for (const auto [job, sharing] : results::rows_of<results::SharingRow>(imported)) {
    if (job == ranks && sharing >= 1 && sharing <= limits::ranks) return sharing;
  }
  return std::nullopt;
}

}  // namespace mpitwin::importers

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/analysis/diagnose/survey/survey.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/cli/arguments.hpp"
#include "mpitwin/cli/command.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/distribution.hpp"

namespace mpitwin::cli {
namespace {

struct ExportArguments {
  std::string result;
  std::string out;
  std::vector<std::string> only;
  bool summary = false;
  bool matrix = false;
  bool linear = false;
  int bins = results::Binning{}.bins;
  std::string from;
  std::string to;
};

bool meets_condition(const results::Key& key, const std::string& condition) {
  if (const auto sides = parse_assignment(condition)) {
    const std::string column = lower_case(sides->first);
    const std::string& value = sides->second;
    if (column == "kernel") return key.kernel == value;
    if (column == "variant") return key.variant == value;
    if (column == "level") return key.level == value;
    if (column == "metric") return key.metric == value;
    if (column == "ranks" && parse_integer(value)) return key.ranks == parse_integer(value);
    if (column == "bytes" && parse_bytes(value)) return key.bytes == parse_bytes(value);
  }
  throw InputError(
      fmt::format("--only {}: give kernel, variant, level, metric, ranks or bytes and a value, as "
                  "in bytes=16KiB",
                  condition));
}

std::vector<results::Series> series_to_export(results::Result result,
                                              const ExportArguments& arguments) {
  std::vector<results::Series>& series = result.series;
  for (const std::string& condition : arguments.only) {
    std::erase_if(series,
                  [&](const results::Series& one) { return !meets_condition(one.key, condition); });
  }
  if (series.empty())
    throw InputError({arguments.result}, "has no such series; mpitwin show lists those it has");
  if (const std::size_t averages =
          std::erase_if(series, [](const results::Series& one) { return one.averages_only; })) {
    const std::string reason =
        fmt::format("{} series hold another tool's averages, which have no distribution", averages);
    if (series.empty()) throw InputError({arguments.result}, reason);
    fmt::print(stderr, "mpitwin: {}, and are left out\n", reason);
  }
  std::ranges::sort(series, {}, &results::Series::key);
  return series;
}

results::Binning binning_of(const ExportArguments& arguments) {
  constexpr int most_bins = 100'000;
  const auto bound = [](const char* flag, const std::string& text) {
    if (text.empty()) return 0.0;
    const std::optional<double> value =
        parse_number(text) ? parse_number(text) : parse_seconds(text);
    if (!value || *value <= 0)
      throw InputError(
          fmt::format("{} {}: give a positive time such as 2us, or a number", flag, text));
    return *value;
  };
  const results::Binning binning{arguments.bins, !arguments.linear, bound("--from", arguments.from),
                                 bound("--to", arguments.to)};
  if (binning.bins < 1 || binning.bins > most_bins)
    throw InputError(fmt::format("--bins must be from 1 to {}", most_bins));
  if (binning.high > 0 && binning.low >= binning.high)
    throw InputError("--from must be less than --to");
  return binning;
}

/// The levels of a matrix that `--only` leaves, as it would of the series `one_way_time`.
std::set<std::string> levels_to_export(const diagnose::Survey& survey, Bytes bytes,
                                       const ExportArguments& arguments) {
  std::set<std::string> levels{"off_node", "on_node"};
  for (const std::string& condition : arguments.only) {
    std::erase_if(levels, [&](const std::string& level) {
      return !meets_condition({kernel_name::pair_latency, survey.transport, level,
                               count_of(survey.host_of_rank), bytes, metric::one_way_time},
                              condition);
    });
  }
  return levels;
}

std::vector<Row> rows_of_round(const diagnose::Survey& survey, std::size_t round, std::size_t size,
                               const std::set<std::string>& levels) {
  const auto& [ranks, timings] = survey.rounds[round];
  std::vector<Row> rows;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const diagnose::Meeting hosts = survey.hosts_of(ranks[i]);
    if (!levels.contains(hosts.first == hosts.second ? "on_node" : "off_node")) continue;
    rows.push_back({std::to_string(ranks[i].first), std::to_string(ranks[i].second),
                    std::to_string(survey.sizes[size]),
                    fmt::format("{:.4g}", timings[size][i].median),
                    fmt::format("{:.4g}", timings[size][i].tail), std::to_string(round),
                    std::to_string(survey.launch), survey.transport, survey.hosts[at(hosts.first)],
                    survey.hosts[at(hosts.second)]});
  }
  return rows;
}

/// Written a round at a time: as rows, a large matrix would take many times its size in memory.
std::string pair_matrix_csv(const results::Result& result, const ExportArguments& arguments) {
  const std::vector<diagnose::Survey> surveys = diagnose::surveys_in(result);
  if (surveys.empty())
    throw InputError({arguments.result}, "has no pair matrix, which the kernel pair_latency makes");
  std::string text = to_csv({{"first", "second", "bytes", "median", "tail", "round", "launch",
                              "transport", "first_host", "second_host"}});
  const std::size_t header_length = text.size();
  for (const diagnose::Survey& survey : surveys) {
    for (std::size_t size = 0; size < survey.sizes.size(); ++size) {
      const std::set<std::string> levels = levels_to_export(survey, survey.sizes[size], arguments);
      for (std::size_t round = 0; round < survey.rounds.size(); ++round)
        text += to_csv(rows_of_round(survey, round, size, levels));
    }
  }
  if (text.size() == header_length)
    throw InputError({arguments.result},
                     "has no such pairs; mpitwin show lists its sizes and levels");
  return text;
}

ExitStatus export_result(const ExportArguments& arguments) {
  if (arguments.summary && arguments.matrix)
    throw InputError("give --summary or --matrix, not both");
  if (!arguments.out.empty()) require_output(arguments.out, {arguments.result});
  const results::Binning binning = binning_of(arguments);
  results::Result result = load_and_warn({arguments.result}, {});
  std::string text;
  if (arguments.matrix) {
    text = pair_matrix_csv(result, arguments);
  } else {
    const std::vector<results::Series> series = series_to_export(std::move(result), arguments);
    text = to_csv(arguments.summary ? results::statistics_rows(series)
                                    : results::histogram_rows(series, binning));
  }
  if (arguments.out.empty()) {
    fmt::print("{}", text);
  } else {
    write_file(arguments.out, text);
  }
  return exit_done;
}

}  // namespace

void add_export(Command& root) {
  auto arguments = std::make_shared<ExportArguments>();
  root.subcommand(
          "export",
          "Write distributions as CSV for gnuplot or pandas: histogram, PDF and CDF, or statistics",
          "mpitwin export pairs.json --only metric=one_way_time --only bytes=8 --out latency.csv")
      .required("RESULT", arguments->result, "A result, or a file that import reads")
      .optional("--out", arguments->out, "The file to write, in place of standard output")
      .optional(
          "--only", arguments->only,
          "COLUMN=VALUE: keep the series with this kernel, variant, level, metric, ranks or bytes")
      .optional("--bins", arguments->bins, "How many bins a histogram has")
      .flag("--linear", arguments->linear, "Bins of equal width, not of equal ratio")
      .optional("--from", arguments->from,
                "Where the bins start, such as 1us; by default at the least sample")
      .optional("--to", arguments->to, "Where they end; by default at the greatest sample")
      .flag("--summary", arguments->summary, "One row a series, with moments and quantiles")
      .flag("--matrix", arguments->matrix, "One row a pair and size, from the kernel pair_latency")
      .action(export_result, arguments);
}

}  // namespace mpitwin::cli

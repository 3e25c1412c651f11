#include "mpitwin/compare/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::compare {
namespace {

constexpr std::size_t most_rows_on_a_terminal = 40;
constexpr std::size_t most_curves_named = 8;

bool is_twin(const Comparison& comparison) { return comparison.simulated.backend == "sim"; }

std::string percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string fitted_word(const Pair& pair) {
  return !pair.fitted ? "" : *pair.fitted ? "fitted" : "never seen";
}

std::string errors_of(const Tally& tally) {
  return fmt::format("median error {}, worst {}", percent(tally.median_error),
                     percent(tally.worst_error));
}

/// Too many curves to name each: those that differ in level or ranks alone are counted together.
std::string count_by_subject(const Comparison& comparison,
                             const std::function<bool(const Pair&)>& include) {
  std::map<std::string, int> counts;
  for (const Pair& pair : comparison.pairs) {
    const results::Key& key = pair.key();
    if (include(pair))
      ++counts[describe_curve(
          {.kernel = key.kernel, .variant = key.variant, .metric = key.metric})];
  }
  std::vector<std::string> names;
  for (const auto& [subject, count] : counts) {
    if (names.size() == 2 * most_curves_named) {
      names.push_back(fmt::format("and {} more", counts.size() - names.size()));
      break;
    }
    names.push_back(fmt::format("{} ({})", subject, count));
  }
  return join(names, "; ");
}

/// The curves that have pairs which `include` accepts, each with those sizes.
std::string name_pairs(const Comparison& comparison,
                       const std::function<bool(const Pair&)>& include) {
  std::vector<std::string> names;
  for (std::vector<const Pair*> curve : curves_of(comparison)) {
    std::erase_if(curve, [&include](const Pair* pair) { return !include(*pair); });
    if (curve.empty()) continue;
    const std::string first = format_bytes(curve.front()->key().bytes);
    const std::string last = format_bytes(curve.back()->key().bytes);
    const std::string sizes =
        curve.size() == 1   ? first
        : curve.size() == 2 ? fmt::format("{} and {}", first, last)
                            : fmt::format("{} sizes from {} to {}", curve.size(), first, last);
    names.push_back(fmt::format("{} at {}", describe_curve(curve.front()->key()), sizes));
  }
  return names.size() > most_curves_named ? count_by_subject(comparison, include)
                                          : join(names, "; ");
}

void add_fit_findings(const Comparison& comparison, std::vector<std::string>& lines) {
  if (!comparison.pairs.front().fitted) {
    if (is_twin(comparison))
      lines.emplace_back("Nothing records what this platform was fitted on.");
    return;
  }
  for (const bool fitted : {true, false}) {
    const auto include = [fitted](const Pair& pair) {
      return pair.judged && pair.fitted == fitted;
    };
    const Tally tally = comparison.tally(include);
    if (tally.count() > 0) {
      lines.push_back(fmt::format(
          "{} ({} series, {}): {}.",
          fitted ? "Of a kind and size that the twin was fitted on" : "Never seen by the twin",
          tally.count(), errors_of(tally), name_pairs(comparison, include)));
    } else if (!fitted) {
      lines.emplace_back("No series is of a kind or size that the twin never saw.");
    }
  }
}

void add_omissions(const Comparison& comparison, std::vector<std::string>& lines) {
  const std::string shown = name_pairs(comparison, [](const Pair& pair) { return !pair.judged; });
  if (!shown.empty()) lines.push_back(fmt::format("Shown but not judged: {}.", shown));
  std::map<std::string, std::vector<results::Key>> by_reason;
  for (const Unmatched& entry : comparison.unmatched) by_reason[entry.reason].push_back(entry.key);
  for (const auto& [reason, keys] : by_reason) {
    lines.push_back(
        fmt::format("Not compared, because {}: {}{}.", reason, describe(keys.front()),
                    keys.size() > 1 ? fmt::format(" and {} more", keys.size() - 1) : ""));
  }
}

/// A long curve's worst size in each stretch.
std::vector<const Pair*> worst_of_stretches(const std::vector<const Pair*>& curve) {
  std::vector<const Pair*> chosen;
  const std::size_t stretch = (curve.size() - 1) / most_rows_on_a_terminal + 1;
  const auto badness = [](const Pair* pair) {
    return std::pair(pair->verdict == Verdict::differs, std::abs(pair->error()));
  };
  for (std::size_t i = 0; i < curve.size(); ++i) {
    if (i % stretch == 0) chosen.push_back(curve[i]);
    if (badness(curve[i]) > badness(chosen.back())) chosen.back() = curve[i];
  }
  return chosen;
}

}  // namespace

SideNames side_names(const Comparison& comparison) {
  if (is_twin(comparison) && comparison.measured.backend != "sim") return {"measured", "simulated"};
  return {"reference", is_twin(comparison) ? "simulated" : "other"};
}

std::string ranks_text(const results::Key& key) {
  const bool is_implied = key.kernel == "ping_pong" || key.kernel == "p2p_model" ||
                          key.ranks == 0 || (key.kernel == "elastic" && !key.level.empty());
  return is_implied ? "" : fmt::format("{} ranks", key.ranks);
}

std::string describe_curve(const results::Key& key) {
  std::vector<std::string> parts{key.kernel == "collective" ? "" : key.kernel, key.variant,
                                 key.level, ranks_text(key),
                                 key.metric == "completion_time" ? "" : key.metric};
  std::erase(parts, "");
  return join(parts, ", ");
}

std::string headline(const Comparison& comparison) {
  const Tally tally = comparison.tally();
  const char* const subject = is_twin(comparison) ? "The twin" : "The second run";
  const std::string tolerance = fmt::format("{:.4g}%", 100 * comparison.tolerance);
  if (comparison.verdict == Verdict::holds) {
    return fmt::format("{} holds: {} of {} series agree to {}, with a median error of {}.", subject,
                       tally.holding, tally.count(), tolerance, percent(tally.median_error));
  }
  if (comparison.verdict == Verdict::differs) {
    return fmt::format("{} differs: {} of {} series are off by more than {} and their spread.",
                       subject, tally.differing, tally.count(), tolerance);
  }
  if (tally.holding >= tally.inconclusive) return "The comparison is inconclusive: it is partial.";
  return fmt::format(
      "The comparison is inconclusive: in {} of {} series the spread swamps the tolerance of {}.",
      tally.inconclusive, tally.count(), tolerance);
}

std::vector<std::string> findings(const Comparison& comparison) {
  const Tally tally = comparison.tally();
  std::vector<std::string> lines{fmt::format("Over {} series: {} ({}); {} within 10%.",
                                             tally.count(), errors_of(tally), describe(tally.worst),
                                             tally.within_ten_percent)};
  if (tally.with_p90 > 0) {
    lines.push_back(fmt::format("The p90 is within 10% in {} of {}.", tally.p90_within_ten_percent,
                                tally.with_p90));
  }
  for (const Verdict verdict : {Verdict::differs, Verdict::inconclusive}) {
    const std::string names = name_pairs(
        comparison, [verdict](const Pair& pair) { return pair.judged && pair.verdict == verdict; });
    if (names.empty()) continue;
    lines.push_back(
        fmt::format("{}: {}.", verdict == Verdict::differs ? "Off" : "Too noisy to tell", names));
  }
  add_fit_findings(comparison, lines);
  add_omissions(comparison, lines);
  lines.insert(lines.end(), comparison.cautions.begin(), comparison.cautions.end());
  return lines;
}

std::vector<Row> csv_rows(const Comparison& comparison) {
  const auto number = [](std::optional<double> value) {
    return value ? fmt::format("{:.9g}", *value) : "";
  };
  std::vector<Row> rows{{"kernel", "variant", "level", "ranks", "bytes", "metric", "unit",
                         "measured_p50", "simulated_p50", "p50_ratio", "p90_ratio", "p99_ratio",
                         "distance", "spread", "verdict", "judged", "fitted"}};
  for (const Pair& pair : comparison.pairs) {
    const results::Key& key = pair.key();
    rows.push_back({key.kernel, key.variant, key.level, std::to_string(key.ranks),
                    std::to_string(key.bytes), key.metric, pair.measured.unit,
                    number(pair.measured.merged().median()),
                    number(pair.simulated.merged().median()), number(pair.median_ratio),
                    number(pair.p90_ratio), number(pair.p99_ratio), number(pair.distance),
                    number(pair.spread), name_of(pair.verdict), pair.judged ? "yes" : "no",
                    !pair.fitted   ? ""
                    : *pair.fitted ? "yes"
                                   : "no"});
  }
  return rows;
}

std::vector<Row> curve_rows(const Comparison& comparison, const std::vector<const Pair*>& curve) {
  const auto ratio = [](std::optional<double> value) {
    return value ? fmt::format("{:.3f}", *value) : "-";
  };
  const auto median = [](const results::Series& series) {
    return results::format_value(series.merged().median(), series.unit);
  };
  const SideNames sides = side_names(comparison);
  std::vector<Row> rows{{"size", sides.measured, sides.simulated, "p50 ratio", "p90 ratio",
                         "p99 ratio", "distance", "spread", "verdict", ""}};
  for (const Pair* pair : curve) {
    rows.push_back({format_bytes(pair->key().bytes), median(pair->measured),
                    median(pair->simulated), ratio(pair->median_ratio), ratio(pair->p90_ratio),
                    ratio(pair->p99_ratio), ratio(pair->distance), percent(pair->spread),
                    pair->judged ? name_of(pair->verdict) : "not judged", fitted_word(*pair)});
  }
  return rows;
}

std::vector<std::vector<const Pair*>> curves_of(const Comparison& comparison) {
  std::vector<std::vector<const Pair*>> curves;
  for (const Pair& pair : comparison.pairs) {
    if (curves.empty() || !on_one_curve(curves.back().front()->key(), pair.key())) {
      curves.emplace_back();
    }
    curves.back().push_back(&pair);
  }
  return curves;
}

std::string summary_text(const Comparison& comparison) {
  std::string text;
  for (const std::vector<const Pair*>& curve : curves_of(comparison)) {
    const std::vector<const Pair*> shown = worst_of_stretches(curve);
    text += describe_curve(curve.front()->key());
    if (shown.size() < curve.size()) {
      text += fmt::format(" (the worst {} stretch by stretch; --csv lists all {} sizes)",
                          shown.size(), curve.size());
    }
    text += '\n' + to_aligned_text(curve_rows(comparison, shown)) + '\n';
  }
  for (const std::string& line : findings(comparison)) text += line + '\n';
  return text + '\n' + headline(comparison) + '\n';
}

}  // namespace mpitwin::compare

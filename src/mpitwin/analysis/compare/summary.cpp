#include "mpitwin/analysis/compare/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::compare {
namespace {

constexpr std::size_t most_rows_on_a_terminal = 40;
constexpr std::size_t most_curves_named = 24;
constexpr std::size_t most_stretches_named = 4;
/// From here on a percentage misleads: 94% too little is 18 times too little.
constexpr double large_factor = 1.5;

bool is_twin(const Comparison& comparison) { return comparison.simulated.backend == "sim"; }

std::string percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string basis_of(const Pair& pair) {
  return pair.simulated.grounds ? name_of(pair.simulated.grounds->basis) : "";
}

std::string factor_text(double factor) {
  return factor < 10 ? fmt::format("{:.1f}", factor) : fmt::format("{:.0f}", factor);
}

/// "4.2%" or "18 times too fast"
std::string error_text(const Comparison& comparison, const Pair& pair) {
  const double factor = factor_of(pair.median_ratio);
  if (factor < large_factor) return percent(std::abs(pair.error()));
  const bool is_more = pair.median_ratio > 1;
  const char* const quality =
      pair.measured.unit == "s" ? (is_more ? "slow" : "fast") : (is_more ? "high" : "low");
  return fmt::format("{} times {} {}", factor_text(factor), is_twin(comparison) ? "too" : "as",
                     quality);
}

std::string median_error_text(const Tally& tally) {
  return tally.median_factor < large_factor ? percent(tally.median_error)
                                            : "a factor of " + factor_text(tally.median_factor);
}

std::string errors_of(const Comparison& comparison, const Tally& tally) {
  return fmt::format("median error {}, worst {}", median_error_text(tally),
                     error_text(comparison, *tally.worst));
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
    if (names.size() == most_curves_named) {
      names.push_back(fmt::format("and {} more", counts.size() - names.size()));
      break;
    }
    names.push_back(fmt::format("{} ({})", subject, count));
  }
  return join(names, "; ");
}

/// "8 B to 1 KiB and 1 MiB": the unbroken stretches of `curve` that `include` accepts.
std::string name_sizes(const std::vector<const Pair*>& curve,
                       const std::function<bool(const Pair&)>& include) {
  std::vector<std::pair<Bytes, Bytes>> stretches;
  int count = 0;
  for (std::size_t i = 0; i < curve.size(); ++i) {
    if (!include(*curve[i])) continue;
    ++count;
    if (i == 0 || !include(*curve[i - 1])) stretches.emplace_back(curve[i]->key().bytes, 0);
    stretches.back().second = curve[i]->key().bytes;
  }
  if (stretches.size() > most_stretches_named) {
    return fmt::format("{} of the sizes from {} to {}", count,
                       format_bytes(stretches.front().first),
                       format_bytes(stretches.back().second));
  }
  std::vector<std::string> names;
  names.reserve(stretches.size());
  for (const auto& [first, last] : stretches) {
    names.push_back(format_bytes(first) + (first == last ? "" : " to " + format_bytes(last)));
  }
  return join(names, " and ");
}

/// The curves that have pairs which `include` accepts, each with those sizes.
std::string name_pairs(const Comparison& comparison,
                       const std::function<bool(const Pair&)>& include) {
  std::vector<std::string> names;
  for (const std::vector<const Pair*>& curve : curves_of(comparison)) {
    if (const std::string sizes = name_sizes(curve, include); !sizes.empty()) {
      names.push_back(fmt::format("{} at {}", describe_curve(curve.front()->key()), sizes));
    }
  }
  return names.size() > most_curves_named ? count_by_subject(comparison, include)
                                          : join(names, "; ");
}

void add_standings(const Comparison& comparison, std::vector<std::string>& lines) {
  const auto add = [&](const char* label, const std::function<bool(const Pair&)>& include) {
    const std::string names = name_pairs(comparison, include);
    if (!names.empty()) lines.push_back(fmt::format("{}: {}.", label, names));
  };
  const auto is = [](Verdict verdict) {
    return [verdict](const Pair& pair) {
      return pair.judged && pair.verdict == verdict && !pair.tail_differs;
    };
  };
  add("Off", is(Verdict::differs));
  add("Off in the tail", [](const Pair& pair) { return pair.judged && pair.tail_differs; });
  add("Too noisy to tell", is(Verdict::inconclusive));
  add("Holds", is(Verdict::holds));
  add("Bound by the shared CPUs, and not judged", &Pair::cpu_bound);
  add("Shown but not judged", [](const Pair& pair) { return !pair.judged && !pair.cpu_bound; });
}

void add_fit_findings(const Comparison& comparison, std::vector<std::string>& lines) {
  const auto has_basis = [](const Pair& pair) { return pair.fitted().has_value(); };
  if (is_twin(comparison) && std::ranges::none_of(comparison.pairs, has_basis)) {
    lines.emplace_back("Nothing records what this platform was fitted on.");
  }
  for (const bool fitted : {true, false}) {
    const auto include = [fitted](const Pair& pair) {
      return pair.judged && pair.fitted() == fitted;
    };
    const Tally tally = comparison.tally(include);
    if (tally.count() == 0) continue;
    lines.push_back(fmt::format(
        "{} ({} series, {}): {}.",
        fitted ? "Of a kind and size that the twin was fitted on" : "Never seen by the twin",
        tally.count(), errors_of(comparison, tally), name_pairs(comparison, include)));
  }
}

std::string doubt_text(const Comparison& comparison, const Tally& tally,
                       const std::string& tolerance) {
  const int all = tally.count() + comparison.missed();
  const Tally far =
      comparison.tally([&comparison](const Pair& pair) { return comparison.is_far_off(pair); });
  switch (comparison.doubt) {
    case Doubt::cpu_bound:
      return "every series is bound by the shared CPUs";
    case Doubt::few_compared:
      return fmt::format("only {} of {} series could be compared", tally.count(), all);
    case Doubt::few_hold:
      return fmt::format("in {} of {} series the spread swamps the tolerance of {}",
                         tally.inconclusive, tally.count(), tolerance);
    case Doubt::far_off:
      return fmt::format("{} of {} series are far off (worst {}), but too noisy to be sure",
                         far.count(), tally.count(), error_text(comparison, *far.worst));
    case Doubt::not_all_hold:
      return fmt::format("only {} of {} series hold, and --strict asks for all", tally.holding,
                         all);
    default:
      return "it is partial";
  }
}

/// What "holds" does not cover.
std::string reservations(const Comparison& comparison, const Tally& tally) {
  std::string text;
  if (const int missed = comparison.missed(); missed > 0) {
    text += fmt::format(" {} more could not be compared.", missed);
  }
  if (const auto bound = std::ranges::count_if(comparison.pairs, &Pair::cpu_bound); bound > 0) {
    text += fmt::format(" {} more are bound by the shared CPUs.", bound);
  }
  const auto is_fitted = [](const Pair& pair) { return pair.fitted() == true; };
  if (comparison.tally(is_fitted).count() == tally.count()) {
    text += " It was fitted on them all, so no prediction was tested.";
  }
  return text;
}

void add_omissions(const Comparison& comparison, std::vector<std::string>& lines) {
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
    return std::pair(pair->verdict == Verdict::differs, factor_of(pair->median_ratio));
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
  const bool is_implied = key.kernel == kernel_name::ping_pong ||
                          key.kernel == kernel_name::p2p_model || key.ranks == 0 ||
                          (key.kernel == kernel_name::elastic && !key.level.empty());
  return is_implied ? "" : fmt::format("{} ranks", key.ranks);
}

std::string describe_curve(const results::Key& key) {
  std::vector<std::string> parts{results::is_collective(key) ? "" : key.kernel, key.variant,
                                 key.level, ranks_text(key),
                                 key.metric == metric::completion_time ? "" : key.metric};
  std::erase(parts, "");
  return join(parts, ", ");
}

std::string standing_of(const Pair& pair) {
  return pair.judged ? name_of(pair.verdict) : pair.cpu_bound ? "CPU-bound" : "not judged";
}

std::string headline(const Comparison& comparison) {
  const Tally tally = comparison.tally();
  const char* const subject = is_twin(comparison) ? "The twin" : "The second run";
  const std::string tolerance = fmt::format("{:.4g}%", 100 * comparison.tolerance);
  if (comparison.verdict == Verdict::holds) {
    return fmt::format("{} holds: {} of {} series agree to {}, with a median error of {}.{}",
                       subject, tally.holding, tally.count(), tolerance, median_error_text(tally),
                       reservations(comparison, tally));
  }
  if (comparison.verdict == Verdict::differs) {
    return fmt::format("{} differs: {} of {} series are off by more than {} and their spread.",
                       subject, tally.differing, tally.count(), tolerance);
  }
  return fmt::format("The comparison is inconclusive: {}.",
                     doubt_text(comparison, tally, tolerance));
}

std::vector<std::string> findings(const Comparison& comparison) {
  const Tally tally = comparison.tally();
  std::vector<std::string> lines;
  if (tally.count() > 0) {
    lines.push_back(fmt::format("Over {} series: {} ({}); {} within 10%.", tally.count(),
                                errors_of(comparison, tally), describe(tally.worst->key()),
                                tally.within_ten_percent));
  }
  if (tally.with_p90 > 0) {
    lines.push_back(fmt::format("The p90 is within 10% in {} of {}.", tally.p90_within_ten_percent,
                                tally.with_p90));
  }
  add_standings(comparison, lines);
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
                         "distance", "spread", "verdict", "judged", "fitted", "basis",
                         "expected_error"}};
  for (const Pair& pair : comparison.pairs) {
    const results::Key& key = pair.key();
    const Row grounds = results::basis_cells(pair.simulated.grounds);
    rows.push_back({key.kernel, key.variant, key.level, std::to_string(key.ranks),
                    std::to_string(key.bytes), key.metric, pair.measured.unit,
                    number(pair.measured.merged().median()),
                    number(pair.simulated.merged().median()), number(pair.median_ratio),
                    number(pair.p90_ratio), number(pair.p99_ratio), number(pair.distance),
                    number(pair.spread), name_of(pair.verdict), pair.judged ? "yes" : "no",
                    !pair.fitted()          ? ""
                    : pair.fitted() == true ? "yes"
                                            : "no",
                    grounds.front(), grounds.back()});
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
                    standing_of(*pair), basis_of(*pair)});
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

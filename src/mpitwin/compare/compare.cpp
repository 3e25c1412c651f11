#include "mpitwin/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "mpitwin/base/error.hpp"
#include "mpitwin/compare/judge.hpp"
#include "mpitwin/compare/matching.hpp"
#include "mpitwin/stats/order.hpp"

namespace mpitwin::compare {
namespace {

constexpr int most_warnings_repeated = 3;

auto curve_of(const results::Key& key) {
  return std::tie(key.kernel, key.metric, key.variant, key.level, key.ranks);
}

/// What a twin is to predict: how long communication takes. The other metrics restate that time, or
/// split it up in ways that SMPI, which cannot overlap a call with its transfer, does not share.
bool is_predicted(const results::Key& key) {
  static const std::set<std::string_view> ingredients{
      "send_overhead",           "isend_overhead", "receive_overhead",   "gap",
      "exchange_time",           "bandwidth",      "timer_overhead",     "mean_rank_time",
      "late_receiver_send_time", "bound_ratio",    "isolated_bandwidth", "loaded_bandwidth"};
  // Libraries return at once from a collective that has no data.
  const bool is_empty = key.kernel == "collective" && key.bytes == 0 && key.variant != "barrier";
  return !ingredients.contains(key.metric) && !is_empty;
}

void caution(Comparison& comparison, const std::string& text) {
  if (std::ranges::count(comparison.cautions, text) == 0) comparison.cautions.push_back(text);
}

std::string why_not_comparable(const results::Series& measured, const results::Series& other) {
  if (measured.unit != other.unit) return "its units differ";
  if (measured.merged().empty() || other.merged().empty()) return "it has no samples";
  return measured.merged().median() > 0 ? "" : "its measured median is zero";
}

void pair_up(Comparison& comparison, const results::Result& measured,
             const results::Result& simulated, const std::vector<Unmatched>& excused) {
  std::map<results::Key, std::string> reasons;
  for (const Unmatched& entry : excused) reasons.emplace(entry.key, entry.reason);
  const Counterparts counterparts(measured, simulated);
  for (const results::Series& series : measured.series) {
    const results::Series* const other = counterparts.of(series.key);
    const std::string obstacle = reasons.contains(series.key) ? reasons[series.key]
                                 : other == nullptr           ? "the other result lacks it"
                                                              : why_not_comparable(series, *other);
    if (other == nullptr || !obstacle.empty()) {
      comparison.unmatched.push_back({series.key, obstacle});
      continue;
    }
    comparison.pairs.push_back(judge(series, *other, comparison.tolerance));
    if (series.key.level != other->key.level && !series.key.level.empty() &&
        !other->key.level.empty()) {
      caution(comparison, fmt::format("Level {} is compared with level {}: the ranks were placed "
                                      "differently.",
                                      series.key.level, other->key.level));
    }
  }
  std::ranges::sort(comparison.pairs, {}, [](const Pair& pair) {
    return std::tuple_cat(curve_of(pair.key()), std::tie(pair.key().bytes));
  });
}

void choose_judged(Comparison& comparison, const Options& options) {
  const bool tests_a_twin =
      (comparison.measured.backend == "sim") != (comparison.simulated.backend == "sim");
  const bool has_predictions = std::ranges::any_of(comparison.pairs, [&](const Pair& pair) {
    return is_predicted(pair.key()) && options.is_judged(pair.key());
  });
  for (Pair& pair : comparison.pairs) {
    pair.judged = options.is_judged(pair.key()) &&
                  (!tests_a_twin || !has_predictions || is_predicted(pair.key()));
    if (options.was_fitted) pair.fitted = options.was_fitted(pair.key());
  }
}

void add_cautions(Comparison& comparison, const results::Result& measured,
                  const results::Result& simulated) {
  for (const results::Result* side : {&measured, &simulated}) {
    if (!side->is_complete()) caution(comparison, "A result is partial: " + side->failure);
    int warnings = 0;
    for (const results::Note& note : side->notes) {
      if (note.kind != results::Note::Kind::warning || ++warnings > most_warnings_repeated)
        continue;
      caution(comparison, fmt::format("Warning: {}", note.text));
    }
  }
  for (const Pair& pair : comparison.pairs) {
    if (pair.measured.averages_only || pair.simulated.averages_only) {
      caution(comparison, "Averages stand in for medians; they say nothing of shape or tail.");
    }
    const bool was_run =
        measured.provenance.backend == "mpi" || measured.provenance.backend == "emu";
    if (was_run && pair.judged && pair.verdict == Verdict::differs &&
        pair.measured.launches.size() < 3) {
      caution(comparison,
              "Fewer than three launches do not show how much launches differ; measure "
              "with --launches 5 before trusting a small difference.");
    }
  }
}

[[noreturn]] void refuse_incomparable(const Comparison& comparison,
                                      const results::Result& simulated) {
  if (!comparison.pairs.empty()) throw InputError("nothing to judge: every series is ruled out");
  if (comparison.unmatched.empty()) throw InputError("nothing to compare: no series was measured");
  const Unmatched& first = comparison.unmatched.front();
  std::string message = fmt::format("nothing to compare. The measurement holds {}, but {}",
                                    describe(first.key), first.reason);
  if (!simulated.series.empty()) {
    message += fmt::format("; the other side holds {}", describe(simulated.series.front().key));
  }
  throw InputError(message);
}

}  // namespace

std::string name_of(Verdict verdict) {
  return verdict == Verdict::holds     ? "holds"
         : verdict == Verdict::differs ? "differs"
                                       : "inconclusive";
}

bool on_one_curve(const results::Key& a, const results::Key& b) {
  return curve_of(a) == curve_of(b);
}

Tally Comparison::tally(const std::function<bool(const Pair&)>& include) const {
  Tally tally;
  std::vector<double> errors;
  for (const Pair& pair : pairs) {
    if (!pair.judged || (include && !include(pair))) continue;
    ++(pair.verdict == Verdict::holds     ? tally.holding
       : pair.verdict == Verdict::differs ? tally.differing
                                          : tally.inconclusive);
    errors.push_back(std::abs(pair.error()));
    if (errors.back() >= tally.worst_error) {
      tally.worst_error = errors.back();
      tally.worst = pair.key();
    }
    if (errors.back() <= 0.1) ++tally.within_ten_percent;
    if (pair.p90_ratio) ++tally.with_p90;
    if (pair.p90_ratio && std::abs(*pair.p90_ratio - 1) <= 0.1) ++tally.p90_within_ten_percent;
  }
  if (!errors.empty()) tally.median_error = stats::median(errors);
  return tally;
}

Comparison compare(const results::Result& measured, const results::Result& simulated,
                   const Options& options, const std::vector<Unmatched>& excused) {
  Comparison comparison{.tolerance = options.tolerance,
                        .measured = measured.provenance,
                        .simulated = simulated.provenance};
  pair_up(comparison, measured, simulated, excused);
  for (auto begin = comparison.pairs.begin(); begin != comparison.pairs.end();) {
    const auto end = std::find_if(begin, comparison.pairs.end(), [&begin](const Pair& pair) {
      return !on_one_curve(pair.key(), begin->key());
    });
    if (judge_with_neighbours({begin, end}, options.tolerance)) {
      caution(comparison,
              "On a curve of 100 sizes or more, each is judged together with its 14 neighbours.");
    }
    begin = end;
  }
  choose_judged(comparison, options);
  add_cautions(comparison, measured, simulated);

  const Tally tally = comparison.tally();
  if (tally.count() == 0) refuse_incomparable(comparison, simulated);
  if (tally.differing > 0) {
    comparison.verdict = Verdict::differs;
  } else if (tally.holding >= tally.inconclusive && simulated.is_complete()) {
    comparison.verdict = Verdict::holds;
  }
  return comparison;
}

}  // namespace mpitwin::compare

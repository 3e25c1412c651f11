#include "mpitwin/analysis/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "mpitwin/analysis/compare/control.hpp"
#include "mpitwin/analysis/compare/judge.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::compare {
namespace {

constexpr int most_warnings_repeated = 3;

auto curve_of(const results::Key& key) {
  return std::tie(key.kernel, key.metric, key.variant, key.level, key.ranks);
}

std::string loop_name(const results::Series& series) {
  return series.loop.empty() ? "from a common start" : "in the loop of " + series.loop;
}

void caution(Comparison& comparison, const std::string& text) {
  if (std::ranges::count(comparison.cautions, text) == 0) comparison.cautions.push_back(text);
}

std::string why_not_comparable(const results::Series& measured, const results::Series& other) {
  if (measured.unit != other.unit) return "its units differ";
  if (measured.loop != other.loop) {
    return fmt::format("it was timed {} and the other {}", loop_name(measured), loop_name(other));
  }
  if (measured.merged().empty() || other.merged().empty()) return "it has no samples";
  return measured.merged().median() > 0 ? "" : "its measured median is zero";
}

void pair_up(Comparison& comparison, const results::Result& measured,
             const results::Result& simulated, const Options& options,
             const std::vector<Unmatched>& excused) {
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
    comparison.pairs.push_back(judge(series, *other, options));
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

void choose_judged(Comparison& comparison, const Options& options,
                   const std::set<results::Key>& cpu_bound) {
  const bool tests_a_twin =
      (comparison.measured.backend == "sim") != (comparison.simulated.backend == "sim");
  const auto is_asked = [&options](const results::Key& key) {
    return options.is_judged(key) && (options.strict || !metric::is_percentile(key.metric));
  };
  const bool has_predictions = std::ranges::any_of(comparison.pairs, [&](const Pair& pair) {
    return results::is_judged(pair.key()) && is_asked(pair.key());
  });
  const auto counts = [&](const results::Key& key) {
    return is_asked(key) && (!tests_a_twin || results::is_judged(key) || !has_predictions);
  };
  for (Pair& pair : comparison.pairs) {
    pair.cpu_bound = tests_a_twin && counts(pair.key()) && cpu_bound.contains(pair.key());
    pair.judged = counts(pair.key()) && !pair.cpu_bound;
  }
  for (Unmatched& entry : comparison.unmatched) entry.is_missed = counts(entry.key);
}

Doubt doubt_about(const Comparison& comparison, const results::Result& simulated, bool strict) {
  const Tally tally = comparison.tally();
  const int missed = comparison.missed();
  if (!simulated.is_complete()) return Doubt::partial;
  if (tally.count() == 0) return Doubt::cpu_bound;
  if (tally.holding < tally.inconclusive + missed) {
    return missed > tally.inconclusive ? Doubt::few_compared : Doubt::few_hold;
  }
  const auto is_far_off = [&comparison](const Pair& pair) { return comparison.is_far_off(pair); };
  if (std::ranges::any_of(comparison.pairs, is_far_off)) return Doubt::far_off;
  return strict && tally.inconclusive + missed > 0 ? Doubt::not_all_hold : Doubt::none;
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
  if (!comparison.pairs.empty()) {
    throw InputError(
        "nothing to judge: every series is ruled out, or is a tail figure, which "
        "counts only with --strict");
  }
  if (comparison.unmatched.empty()) throw InputError("nothing to compare: no series was measured");
  const Unmatched& first = comparison.unmatched.front();
  std::string message = fmt::format("nothing to compare. The measurement holds {}, but {}",
                                    describe(first.key), first.reason);
  if (!simulated.series.empty()) {
    message += fmt::format("; the other side holds {}", describe(simulated.series.front().key));
  }
  throw InputError(message);
}

results::Key without_level(results::Key key) {
  key.level.clear();
  return key;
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

double factor_of(double ratio) { return std::max(ratio, 1 / ratio); }

std::optional<bool> Pair::fitted() const {
  if (!simulated.grounds) return std::nullopt;
  return simulated.grounds->basis == results::Basis::fitted;
}

int Comparison::missed() const {
  return static_cast<int>(std::ranges::count_if(unmatched, &Unmatched::is_missed));
}

bool Comparison::is_far_off(const Pair& pair) const {
  return pair.judged && pair.verdict == Verdict::inconclusive &&
         factor_of(pair.pooled_ratio.value_or(pair.median_ratio)) > std::pow(1 + tolerance, 2);
}

Tally Comparison::tally(const std::function<bool(const Pair&)>& include) const {
  Tally tally;
  std::vector<double> errors;
  std::vector<double> factors;
  for (const Pair& pair : pairs) {
    if (!pair.judged || (include && !include(pair))) continue;
    ++(pair.verdict == Verdict::holds     ? tally.holding
       : pair.verdict == Verdict::differs ? tally.differing
                                          : tally.inconclusive);
    errors.push_back(std::abs(pair.error()));
    factors.push_back(factor_of(pair.median_ratio));
    if (tally.worst == nullptr || factors.back() >= factor_of(tally.worst->median_ratio)) {
      tally.worst = &pair;
    }
    if (errors.back() <= 0.1) ++tally.within_ten_percent;
    if (pair.p90_ratio) ++tally.with_p90;
    if (pair.p90_ratio && std::abs(*pair.p90_ratio - 1) <= 0.1) ++tally.p90_within_ten_percent;
  }
  if (errors.empty()) return tally;
  tally.median_error = stats::median(errors);
  tally.median_factor = stats::median(factors);
  return tally;
}

Comparison compare(const results::Result& measured, const results::Result& simulated,
                   const Options& options, const std::vector<Unmatched>& excused) {
  Comparison comparison{.tolerance = options.tolerance,
                        .measured = measured.provenance,
                        .simulated = simulated.provenance};
  pair_up(comparison, measured, simulated, options, excused);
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
  choose_judged(comparison, options, cpu_bound_series(measured));
  add_cautions(comparison, measured, simulated);

  const Tally tally = comparison.tally();
  if (tally.count() == 0 && std::ranges::none_of(comparison.pairs, &Pair::cpu_bound)) {
    refuse_incomparable(comparison, simulated);
  }
  if (tally.differing > 0) {
    comparison.verdict = Verdict::differs;
  } else {
    comparison.doubt = doubt_about(comparison, simulated, options.strict);
    if (comparison.doubt == Doubt::none) comparison.verdict = Verdict::holds;
  }
  return comparison;
}

Counterparts::Counterparts(const results::Result& measured, const results::Result& other)
    : measured_(by_level(measured)), other_(by_level(other)) {}

Counterparts::ByLevel Counterparts::by_level(const results::Result& result) {
  ByLevel index;
  for (const results::Series& series : result.series) {
    index[without_level(series.key)].emplace(series.key.level, &series);
  }
  return index;
}

const results::Series* Counterparts::of(const results::Key& measured) const {
  const auto others = other_.find(without_level(measured));
  if (others == other_.end()) return nullptr;
  const auto& levels = others->second;
  if (levels.contains(measured.level)) return levels.at(measured.level);
  if (measured.level.empty() && levels.contains("off_node")) return levels.at("off_node");
  const bool is_unambiguous = levels.size() == 1 && measured_.at(others->first).size() == 1;
  return is_unambiguous ? levels.begin()->second : nullptr;
}

}  // namespace mpitwin::compare

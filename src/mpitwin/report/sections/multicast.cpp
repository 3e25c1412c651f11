#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/conclusions.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::report {
namespace {

/// One name for it, in legends and in sentences.
constexpr const char* library_broadcast = "library (MPI_Bcast)";

/// The multicasts to one number of members.
struct Contest {
  /// By algorithm and size.
  std::map<std::string, std::map<Bytes, const results::Series*>> times;
  std::map<Bytes, double> bounds;
};

/// At each size, the algorithms from the quickest on.
using Rankings = std::map<Bytes, std::vector<std::pair<double, std::string>>>;

Rankings rankings_of(const Contest& contest) {
  Rankings rankings;
  for (const auto& [algorithm, sizes] : contest.times) {
    for (const auto& [bytes, series] : sizes) {
      rankings[bytes].emplace_back(series->merged().median(), algorithm);
    }
  }
  for (auto& [bytes, ranking] : rankings) {
    // `auto` mostly runs one of the others, so it is ranked only where it beats them all.
    constexpr double rounding = 1.001;
    std::ranges::sort(ranking);
    const auto chosen = std::ranges::find(ranking, "auto", &std::pair<double, std::string>::second);
    if (chosen != ranking.end() && ranking.size() > 1 &&
        (chosen != ranking.begin() || rounding * chosen->first > ranking[1].first))
      ranking.erase(chosen);
  }
  return rankings;
}

std::string crossovers_of(const Rankings& rankings) {
  std::vector<std::string> reigns;
  std::string winner;
  for (const auto& [bytes, ranking] : rankings) {
    if (ranking.front().second == winner) continue;
    winner = ranking.front().second;
    reigns.push_back(fmt::format("{} from {}", winner, format_bytes(bytes)));
  }
  return join(reigns, ", then ");
}

void add_crossover_charts(Section& section, const Contest& contest, const Rankings& rankings,
                          int members) {
  Chart times{
      fmt::format("Multicast to {} members", members), size_axis(), {"completion time", "s", true}};
  Chart ratios{fmt::format("Against the link's bound, {} members", members),
               size_axis(),
               {"completion time over the bound", "1", true},
               {},
               {{1}},
               "quickest"};
  for (const auto& [algorithm, sizes] : contest.times) {
    const Line::Style style = algorithm == "auto" ? Line::Style::dashed : Line::Style::solid;
    Line time{algorithm, {}, style};
    Line ratio = time;
    for (const auto& [bytes, series] : sizes) {
      time.points.push_back(median_point(static_cast<double>(bytes), *series));
      if (!contest.bounds.contains(bytes)) continue;
      ratio.points.push_back(
          {.x = time.points.back().x,
           .y = time.points.back().y / contest.bounds.at(bytes),
           .marked = rankings.contains(bytes) && rankings.at(bytes).front().second == algorithm});
    }
    times.lines.push_back(std::move(time));
    ratios.lines.push_back(std::move(ratio));
  }
  Line bound{"bound: one plain message", {}, Line::Style::dashed, Line::grey};
  for (const auto& [bytes, seconds] : contest.bounds) {
    bound.points.push_back({static_cast<double>(bytes), seconds});
  }
  if (!bound.points.empty()) times.lines.push_back(std::move(bound));
  section.add(times);
  if (!contest.bounds.empty()) section.add(ratios);
}

Listing winners_listing(const Contest& contest, const Rankings& rankings, int members) {
  Listing listing{fmt::format("The quickest to {} members", members),
                  {{"size", "winner", "time", "over the bound", "runner-up", "lead"}}};
  for (const auto& [bytes, ranking] : rankings) {
    const auto& [time, winner] = ranking.front();
    const bool is_alone = ranking.size() < 2;
    listing.rows.push_back(
        {format_bytes(bytes), winner, value_text(time, "s"),
         contest.bounds.contains(bytes) ? fmt::format("{:.2f}", time / contest.bounds.at(bytes))
                                        : "",
         is_alone ? "" : ranking[1].second,
         is_alone ? "" : fmt::format("{:.1f}%", 100 * (ranking[1].first / time - 1))});
  }
  return listing;
}

/// Where `algorithm` is furthest behind the quickest.
Page::Case lag_case(const std::string& algorithm, const Contest& contest,
                    const Rankings& rankings) {
  Page::Case worst;
  for (const auto& [bytes, series] : contest.times.at(algorithm)) {
    const auto& [least, winner] = rankings.at(bytes).front();
    const double time = series->merged().median();
    if (time <= worst.badness * least) continue;
    worst = {time / least,
             time < 1.005 * least
                 ? fmt::format("At no size is {} beaten.", algorithm)
                 : fmt::format("At worst, {} takes {:.2f} times as long as the quickest: {} at {}, "
                               "where {} takes {}.",
                               algorithm, time / least, value_text(time, "s"), format_bytes(bytes),
                               winner, value_text(least, "s"))};
  }
  return worst;
}

void conclude_contest(Page& page, const Contest& contest, const Rankings& rankings,
                      const std::string& subject) {
  const auto& [largest, ranking] = *rankings.rbegin();
  const auto& [time, winner] = ranking.front();
  std::vector<std::string> claims{fmt::format(
      "{}: at {}, {} takes {}", subject, format_bytes(largest), winner, value_text(time, "s"))};
  if (contest.bounds.contains(largest)) {
    claims.push_back(
        fmt::format("{:.2f} times the link's bound", time / contest.bounds.at(largest)));
  }
  for (const auto& [other_time, other] : ranking) {
    if (other != library_broadcast || other == winner) continue;
    claims.push_back(fmt::format("and {} takes {:.2f} times as long", other, other_time / time));
  }
  page.conclude(join(claims, ", ") + '.' + caveat_on({contest.times.at(winner).at(largest)}));
  if (contest.times.size() < 2) return;
  std::vector<Page::Case> lags;
  for (const char* algorithm : {library_broadcast, "auto"}) {
    if (!contest.times.contains(algorithm)) continue;
    if (Page::Case lag = lag_case(algorithm, contest, rankings); lag.badness > 0)
      lags.push_back(std::move(lag));
  }
  page.conclude_worst_first(lags, "algorithms");
  if (rankings.size() > 1)
    page.conclude(fmt::format("The quickest is {}.", crossovers_of(rankings)));
}

}  // namespace

void add_multicast(Page& page, const results::Result& result, const std::string& suffix) {
  std::map<int, Contest> contests;
  for (const results::Series& series : result.series) {
    const results::Key& key = series.key;
    if (key.kernel != kernel_name::multicast) continue;
    if (key.metric == metric::completion_time)
      contests[key.ranks]
          .times[key.variant == "library" ? library_broadcast : key.variant][key.bytes] = &series;
    if (key.metric == metric::link_bound)
      contests[key.ranks].bounds[key.bytes] = series.merged().median();
  }
  Section section{"Multicast" + suffix};
  for (const auto& [members, contest] : contests) {
    const Rankings rankings = rankings_of(contest);
    if (rankings.empty()) continue;
    conclude_contest(page, contest, rankings,
                     fmt::format("Multicast to {} members{}", members, suffix));
    add_crossover_charts(section, contest, rankings, members);
    section.listings.push_back(winners_listing(contest, rankings, members));
  }
  conclude_notes(page, result, kernel_name::multicast);
  if (!section.figures.empty()) page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report

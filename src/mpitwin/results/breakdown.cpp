#include "mpitwin/results/breakdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace mpitwin::results {
namespace {

std::string share_text(double part, double whole) {
  return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0);
}

std::array<std::pair<const char*, double>, 4> named_causes(const CausesRow& run) {
  return {{{"computing", run.computing},
           {"imbalance", run.imbalance},
           {"latency", run.latency},
           {"bandwidth", run.bandwidth}}};
}

/// The `most` with the greatest `weight`, in their own order.
template <class Item, class Weight>
std::vector<Item> weightiest(std::vector<Item> items, std::size_t most, const Weight& weight) {
  std::vector<std::size_t> order(items.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return weight(items[i]); });
  order.resize(std::min(most, order.size()));
  std::ranges::sort(order);
  std::vector<Item> kept;
  kept.reserve(order.size());
  for (const std::size_t i : order) kept.push_back(std::move(items[i]));
  return kept;
}

CaptionedRows causes_table(const CausesRow& run) {
  constexpr std::array meanings{
      "the mean rank's own work", "waiting for others' work, even on an ideal network",
      "latency and overheads, as of many small messages", "moving the bytes, as of bulk transfers"};
  CaptionedRows table{"Causes of the run time", {{"cause", "time", "share", "meaning"}}};
  for (const auto& [cause, seconds] : named_causes(run)) {
    table.rows.push_back({cause, format_seconds(seconds), share_text(seconds, run.seconds),
                          meanings.at(table.rows.size() - 1)});
  }
  table.rows.push_back({"all", format_seconds(run.seconds), share_text(1, 1), ""});
  return table;
}

CaptionedRows ranks_table(const std::vector<RankTimeRow>& ranks, std::size_t most) {
  CaptionedRows table{ranks.size() > most ? "By rank: those that wait least" : "By rank",
                      {{"rank", "host", "computing", "transfer", "waiting", "sent"}}};
  for (const RankTimeRow& row : weightiest(ranks, most, [](auto& rank) { return -rank.waiting; })) {
    table.rows.push_back({std::to_string(row.rank), row.host, format_seconds(row.computing),
                          format_seconds(row.transfer), format_seconds(row.waiting),
                          format_bytes(row.bytes_sent)});
  }
  return table;
}

template <class Item, class Name>
CaptionedRows mpi_table(CaptionedRows table, const std::vector<Item>& items, std::size_t most,
                        double run, const Name& name) {
  table.rows[0].insert(table.rows[0].end(), {"transfer", "waiting", "share"});
  TimeParts rest;
  const auto add = [&](Row row, const TimeParts& parts, double sign) {
    rest.transfer += sign * parts.transfer;
    rest.waiting += sign * parts.waiting;
    if (row.empty()) return;
    row.insert(row.end(),
               {format_seconds(std::max(parts.transfer, 0.0)),
                format_seconds(std::max(parts.waiting, 0.0)), share_text(parts.in_mpi(), run)});
    table.rows.push_back(std::move(row));
  };
  for (const Item& item : items) add({}, item, 1);
  for (const Item& item : weightiest(items, most, [](auto& each) { return each.in_mpi(); }))
    add(name(item), item, -1);
  if (items.size() > most) add({"others", ""}, TimeParts(rest), 0);
  return table;
}

CaptionedRows traffic_table(std::vector<TrafficRow> traffic, std::size_t most) {
  std::ranges::stable_sort(traffic, std::greater(), &TrafficRow::bytes);
  traffic.resize(std::min(most, traffic.size()));
  CaptionedRows table{"The heaviest traffic between ranks", {{"from", "to", "bytes"}}};
  for (const TrafficRow& row : traffic) {
    const auto block = [&row](int first) {
      return row.ranks == 1 ? std::to_string(first)
                            : fmt::format("{}-{}", first, first + row.ranks - 1);
    };
    table.rows.push_back({block(row.from), block(row.to), format_bytes(row.bytes)});
  }
  return table;
}

CaptionedRows links_table(const std::vector<BusyLinkRow>& links, std::size_t most) {
  CaptionedRows table{"The busiest links", {{"link", "bytes", "load"}}};
  for (const BusyLinkRow& row : weightiest(links, most, [](auto& link) { return link.load; }))
    table.rows.push_back({row.link, format_bytes(row.bytes), share_text(row.load, 1)});
  return table;
}

CaptionedRows tolerances_table(const std::vector<ToleranceRow>& tolerances) {
  CaptionedRows table{"What would lengthen the run, as estimated from this one",
                      {{"by", "added latency", "or bandwidth"}}};
  for (const ToleranceRow& row : tolerances) {
    table.rows.push_back({fmt::format("{:.0f}%", 100 * row.slowdown),
                          row.added_latency < 0 ? "over 1 s" : format_seconds(row.added_latency),
                          row.bandwidth_factor < 0 ? "under 0.0001x"
                                                   : fmt::format("{:.3g}x", row.bandwidth_factor)});
  }
  return table;
}

}  // namespace

std::vector<CaptionedRows> breakdown_tables(const Result& result, std::size_t most_rows) {
  const std::vector<CausesRow> causes = rows_of<CausesRow>(result);
  if (causes.empty()) return {};
  const double run = causes.front().seconds;
  std::vector<CaptionedRows> tables{
      causes_table(causes.front()),
      mpi_table({"By MPI call, for the mean rank", {{"call", "count"}}},
                rows_of<CallTimeRow>(result), most_rows, run,
                [](const CallTimeRow& row) {
                  return Row{row.call, std::to_string(row.count)};
                }),
      mpi_table({"By message size, for the mean rank", {{"up to", "messages"}}},
                rows_of<SizeTimeRow>(result), most_rows, run,
                [](const SizeTimeRow& row) {
                  return Row{format_bytes(row.bytes), std::to_string(row.messages)};
                }),
      ranks_table(rows_of<RankTimeRow>(result), most_rows),
      traffic_table(rows_of<TrafficRow>(result), most_rows / 2),
      links_table(rows_of<BusyLinkRow>(result), most_rows / 2),
      tolerances_table(rows_of<ToleranceRow>(result))};
  std::erase_if(tables, [](const CaptionedRows& table) { return table.rows.size() < 2; });
  return tables;
}

std::vector<std::string> breakdown_findings(const Result& result) {
  const std::vector<CausesRow> causes = rows_of<CausesRow>(result);
  const std::vector<RankTimeRow> ranks = rows_of<RankTimeRow>(result);
  if (causes.empty() || ranks.empty() || !(causes.front().seconds > 0)) return {};
  const CausesRow& run = causes.front();
  TimeParts all;
  for (const RankTimeRow& rank : ranks) {
    all.computing += rank.computing;
    all.transfer += rank.transfer;
    all.waiting += rank.waiting;
  }
  const double whole = all.computing + all.in_mpi();
  const auto named = named_causes(run);
  const auto& [cause, seconds] = *std::max_element(
      named.begin() + 1, named.end(), [](auto& a, auto& b) { return a.second < b.second; });
  const RankTimeRow& busiest = *std::ranges::max_element(ranks, {}, &RankTimeRow::computing);
  const std::string culprit =
      cause == named[1].first && busiest.computing > run.computing + seconds / 4
          ? fmt::format(": rank {} computes for {}, and the mean rank for {}", busiest.rank,
                        format_seconds(busiest.computing), format_seconds(run.computing))
          : "";
  return {fmt::format("Beside computing, {} costs most, {} of the run{}.", cause,
                      share_text(seconds, run.seconds), culprit),
          fmt::format("Of {}, ranks spend {} computing, {} in transfer and {} waiting for a late "
                      "partner.",
                      format_seconds(run.seconds), share_text(all.computing, whole),
                      share_text(all.transfer, whole), share_text(all.waiting, whole)),
          fmt::format("On an ideal network it takes {}, so no upgrade saves more than {}.",
                      format_seconds(run.on_ideal_network()),
                      share_text(run.latency + run.bandwidth, run.seconds))};
}

std::string breakdown_text(const Result& result) {
  constexpr std::size_t most_rows = 8;
  std::string text;
  for (const CaptionedRows& table : breakdown_tables(result, most_rows))
    text += fmt::format("{}\n{}\n", table.caption, to_aligned_text(table.rows));
  for (const std::string& finding : breakdown_findings(result)) text += finding + '\n';
  return text;
}

}  // namespace mpitwin::results

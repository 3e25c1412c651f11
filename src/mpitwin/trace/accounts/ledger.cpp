#include "mpitwin/trace/accounts/ledger.hpp"

#include <algorithm>
#include <bit>

#include "mpitwin/base/index.hpp"

namespace mpitwin::trace {
namespace {

using results::TimeParts;

constexpr std::size_t most_blocks_of_ranks = 64;
constexpr std::array all_parts{&TimeParts::computing, &TimeParts::transfer, &TimeParts::waiting};

template <class Row>
results::Table table_of_means(std::vector<Row> rows, std::size_t ranks) {
  for (Row& row : rows) {
    for (const Ledger::Part part : all_parts) row.*part /= static_cast<double>(ranks);
  }
  return results::table_of(std::move(rows));
}

}  // namespace

Ledger::Ledger(const std::vector<std::string>& hosts)
    : block_((hosts.size() - 1) / most_blocks_of_ranks + 1),
      blocks_((hosts.size() - 1) / block_ + 1),
      traffic_(blocks_ * blocks_) {
  for (const std::string& host : hosts) ranks_.push_back({{}, count_of(ranks_), host});
}

Ledger::Call& Ledger::call(std::string_view name) {
  const auto known = calls_.find(name);
  if (known != calls_.end()) return known->second;
  return calls_.emplace(name, Call{{}, std::string(name)}).first->second;
}

results::SizeTimeRow& Ledger::size_class(Bytes bytes) {
  const std::size_t number =
      (static_cast<std::size_t>(std::bit_width(std::max<Bytes>(bytes, 16) - 1)) + 1) / 2;
  sizes_[number].bytes = Bytes{1} << (2 * number);
  return sizes_[number];
}

void Ledger::count_message(int from, int to, Bytes bytes) {
  if (from == to) return;
  ++size_class(bytes).messages;
  ranks_[at(from)].bytes_sent += bytes;
  traffic_[at(from) / block_ * blocks_ + at(to) / block_] += bytes;
}

void Ledger::add_to_timeline(Part part, double from, double to) {
  for (; to >= stretch_ * static_cast<double>(timeline_.size()); stretch_ *= 2) {
    const std::array finer = timeline_;
    timeline_ = {};
    for (std::size_t i = 0; i < finer.size(); ++i) {
      for (const Part each : all_parts) timeline_[i / 2].*each += finer[i].*each;
    }
  }
  for (auto i = static_cast<std::size_t>(from / stretch_); from < to && i < timeline_.size(); ++i) {
    const double end = std::clamp(stretch_ * static_cast<double>(i + 1), from, to);
    timeline_[i].*part += end - from;
    from = end;
  }
}

void Ledger::book_computing(int rank, double from, double to) {
  ranks_[at(rank)].computing += to - from;
  add_to_timeline(&TimeParts::computing, from, to);
}

void Ledger::book(int rank, Part part, double from, double to, Call& call, const Bytes* bytes) {
  if (bytes != nullptr) call.largest = std::max(call.largest, *bytes);
  if (to <= from) return;
  ranks_[at(rank)].*part += to - from;
  call.*part += to - from;
  if (bytes != nullptr) size_class(*bytes).*part += to - from;
  add_to_timeline(part, from, to);
}

double Ledger::mean_computing() const {
  double sum = 0;
  for (const results::RankTimeRow& rank : ranks_) sum += rank.computing;
  return sum / static_cast<double>(ranks_.size());
}

std::vector<results::Table> Ledger::tables(double seconds) const {
  std::vector<Call> calls = transformed(calls_, [](const auto& entry) { return entry.second; });
  std::erase_if(calls, [](const Call& call) { return call.count == 0 && call.in_mpi() == 0; });
  std::ranges::stable_sort(calls, std::greater(), &Call::in_mpi);
  std::vector sizes(sizes_.begin(), sizes_.end());
  std::erase_if(sizes, [](const auto& size) { return size.messages == 0 && size.in_mpi() == 0; });

  std::vector<results::TimelineRow> timeline;
  for (const TimeParts& parts : timeline_) {
    const double start = stretch_ * static_cast<double>(timeline.size());
    if (start < seconds) timeline.push_back({parts, start});
  }
  std::vector<results::TrafficRow> traffic;
  for (std::size_t cell = 0; cell < traffic_.size(); ++cell) {
    if (traffic_[cell] == 0) continue;
    traffic.push_back({static_cast<int>(cell / blocks_ * block_),
                       static_cast<int>(cell % blocks_ * block_), static_cast<int>(block_),
                       traffic_[cell]});
  }
  return {results::table_of(ranks_), table_of_means(calls, ranks_.size()),
          table_of_means(sizes, ranks_.size()), table_of_means(timeline, ranks_.size()),
          results::table_of(traffic)};
}

}  // namespace mpitwin::trace

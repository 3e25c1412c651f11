#include "mpitwin/base/fitting/bends.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace mpitwin::fitting {

BendFinder::BendFinder(std::map<Bytes, double> times, double tolerance)
    : times_(std::move(times)), tolerance_(tolerance) {
  for (const auto& [bytes, seconds] : times_) suspect_around(bytes);
}

void BendFinder::suspect_around(Bytes bytes) {
  const auto here = times_.find(bytes);
  if (here == times_.begin() || std::next(here) == times_.end() || here->second <= 0) return;
  const auto [low, low_time] = *std::prev(here);
  const auto [high, high_time] = *std::next(here);
  const double part = static_cast<double>(bytes - low) / static_cast<double>(high - low);
  const double off = std::abs(std::lerp(low_time, high_time, part) / here->second - 1);
  if (off <= tolerance_) return;
  for (const Bytes start : {low, bytes}) doubts_[start] = std::max(doubts_[start], off);
}

std::optional<Bytes> BendFinder::next() const {
  constexpr double narrowest = 1.03;
  std::optional<Bytes> chosen;
  double most = 0;
  for (const auto& [start, doubt] : doubts_) {
    const double low = std::max(static_cast<double>(start), 1.0);
    const auto high = static_cast<double>(times_.upper_bound(start)->first);
    const double worth = doubt * std::log(high / low);
    if (high < narrowest * low || high < low + 8 || worth <= most) continue;
    most = worth;
    chosen = static_cast<Bytes>(std::round(std::sqrt(low * high)));
  }
  return chosen;
}

void BendFinder::add(Bytes bytes, double seconds) {
  doubts_.erase(std::prev(times_.emplace(bytes, seconds).first)->first);
  suspect_around(bytes);
}

}  // namespace mpitwin::fitting

#include "mpitwin/trace/accounts/clocks.hpp"

#include <algorithm>
#include <cmath>

namespace mpitwin::trace {
namespace {

enum Network : std::size_t { actual, ideal, unlimited, first_later, first_narrower = 39 };

/// Four steps a decade: of latency up to a second, and of time for each byte up to 10,000 times.
struct Networks {
  std::array<double, Clocks::networks> added_latency{};
  std::array<double, Clocks::networks> added_transfer{};

  Networks() {
    const auto below = [](std::size_t steps) {
      return std::pow(10, -static_cast<double>(steps) / 4);
    };
    for (std::size_t i = first_later; i < first_narrower; ++i)
      added_latency[i] = below(first_narrower - 1 - i);
    for (std::size_t i = first_narrower; i < Clocks::networks; ++i)
      added_transfer[i] = 1e4 * below(Clocks::networks - 1 - i);
  }
};
const Networks slower;

}  // namespace

void Clocks::compute(double seconds) {
  for (double& time : times_) time += seconds;
}

void Clocks::pay_overhead(double seconds) {
  const double unchanged = times_[ideal];
  compute(seconds);
  times_[ideal] = unchanged;
}

void Clocks::advance(const Transit& transit, double latencies_added) {
  const double on_ideal = times_[ideal];
  const double on_unlimited = times_[unlimited] + transit.latency;
  const double common = transit.latency + transit.transfer;
  const double paced = transit.leaves_host ? transit.paced * transit.transfer : 0;
  for (std::size_t i = 0; i < networks; ++i)
    times_[i] +=
        common + latencies_added * slower.added_latency[i] + paced * slower.added_transfer[i];
  times_[ideal] = on_ideal;
  times_[unlimited] = on_unlimited;
}

void Clocks::cross(const Transit& transit) { advance(transit, transit.leaves_host ? 1 : 0); }

void Clocks::follow(const Transit& transit) {
  advance(transit, 0);
  times_[ideal] = 0;
}

void Clocks::wait_for(const Clocks& other) {
  const std::array theirs = other.times_;  // a copy cannot alias, so the loop is vectorised
  for (std::size_t i = 0; i < networks; ++i) times_[i] = std::max(times_[i], theirs[i]);
}

results::CausesRow Clocks::causes(double seconds, double computing) const {
  const double on_ideal = std::min(std::max(times_[ideal], computing), seconds);
  const double bandwidth = std::clamp(times_[actual] - times_[unlimited], 0.0, seconds - on_ideal);
  return {seconds, computing, std::max(on_ideal - computing, 0.0), seconds - on_ideal - bandwidth,
          bandwidth};
}

std::vector<results::ToleranceRow> Clocks::tolerances(double seconds) const {
  const auto cause_of = [this](double delay, const auto& causes, std::size_t first,
                               std::size_t end) {
    double cause_below = 0;
    double delay_below = 0;
    for (std::size_t i = first; i < end; ++i) {
      const double its_delay = times_[i] - times_[actual];
      if (its_delay >= delay)
        return std::lerp(cause_below, causes[i], (delay - delay_below) / (its_delay - delay_below));
      cause_below = causes[i];
      delay_below = its_delay;
    }
    return -1.0;
  };
  std::vector<results::ToleranceRow> rows;
  for (const double slowdown : {0.01, 0.05, 0.1}) {
    if (seconds <= 0) break;
    const double delay = slowdown * seconds;
    const double transfer = cause_of(delay, slower.added_transfer, first_narrower, networks);
    rows.push_back({slowdown, cause_of(delay, slower.added_latency, first_later, first_narrower),
                    transfer < 0 ? -1 : 1 / (1 + transfer)});
  }
  return rows;
}

}  // namespace mpitwin::trace

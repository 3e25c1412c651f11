#include "mpitwin/analysis/calibrate/stock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpitwin/base/limits.hpp"

namespace mpitwin::calibrate {
namespace {

/// SMPI adds this to every message, before it looks up the factors.
constexpr double envelope = 16;

struct StraightLine {
  double intercept = 0;
  double slope = 0;

  double operator()(double bytes) const { return intercept + slope * bytes; }
};

/// A range of sizes for which SimGrid has one latency, one rate, and a line for each overhead.
class StockStep {
 public:
  StockStep(const twin::Level& level, double first, double last)
      : low_(level.cost(first)), high_(level.cost(last)) {
    const twin::Cost middle = level.cost((first + last) / 2);
    const double network = middle.time - line(&twin::Cost::send)(middle.bytes) -
                           line(&twin::Cost::receive)(middle.bytes);
    // Stock SimGrid has no token buckets, so every byte that fits in the time occupies the link.
    const double transfer = std::max(middle.transfer, middle.bytes / level.reference.bandwidth);
    latency_ = std::max(network - transfer, middle.time * 1e-4);
    seconds_per_byte_ =
        std::max(network - latency_, middle.time * 1e-4) / (middle.bytes + envelope);
  }

  StraightLine line(double twin::Cost::*part) const {
    const double run = high_.bytes - low_.bytes;
    const double slope = run > 0 ? (high_.*part - low_.*part) / run : 0;
    return {low_.*part - slope * low_.bytes, slope};
  }
  double latency() const { return latency_; }
  double seconds_per_byte() const { return seconds_per_byte_; }

  bool gives(const twin::Cost& cost) const {
    const double send = line(&twin::Cost::send)(cost.bytes);
    const double receive = line(&twin::Cost::receive)(cost.bytes);
    const double time = send + latency_ + (cost.bytes + envelope) * seconds_per_byte_ + receive;
    const double miss = std::max({std::abs(time - cost.time), std::abs(send - cost.send) / 10,
                                  std::abs(receive - cost.receive) / 10});
    return miss <= stock_tolerance * cost.time;
  }

 private:
  twin::Cost low_;
  twin::Cost high_;
  double latency_ = 0;
  double seconds_per_byte_ = 0;
};

bool one_step_suffices(const twin::Level& level, double first, double last) {
  const StockStep step(level, first, last);
  const auto begin = std::ranges::upper_bound(level.costs, first, {}, &twin::Cost::bytes);
  const auto end = std::ranges::upper_bound(level.costs, last, {}, &twin::Cost::bytes);
  return step.gives(level.cost(first)) && step.gives(level.cost(last)) &&
         std::all_of(begin, end, [&](const twin::Cost& cost) { return step.gives(cost); });
}

/// By bisection, the largest size up to `most` that a step from `first` can reach.
double step_end(const twin::Level& level, double first, double most) {
  double good = first;
  for (double bad = most + 1; bad - good > 1;) {
    const double middle = std::floor((good + bad) / 2);
    (one_step_suffices(level, first, middle) ? good : bad) = middle;
  }
  return good;
}

}  // namespace

topology::Props stock_options(const twin::Level& level, const Protocol& protocol) {
  topology::Props options{
      {"smpi/async-small-thresh", std::to_string(protocol.eager_limit)},
      {"smpi/send-is-detached-thresh", std::to_string(protocol.buffered_limit)}};
  const auto add = [&options](const char* table, double above, const std::string& values) {
    std::string& text = options[table];
    text += fmt::format("{}{:.0f}:{}", text.empty() ? "" : ";", std::max(above, 0.0), values);
  };
  const auto buffered_limit = static_cast<double>(protocol.buffered_limit);
  for (double first = 0; first <= limits::message_bytes;) {
    const double most = first < buffered_limit ? buffered_limit - 1 : limits::message_bytes;
    const double last = step_end(level, first, most);
    const StockStep step(level, first, last);
    // An entry holds for sizes above its own.
    const double above = first == 0 ? 0 : first - 1 + envelope;
    add("smpi/lat-factor", above, fmt::format("{:.6g}", step.latency() / level.reference.latency));
    add("smpi/bw-factor", above,
        fmt::format("{:.6g}", 1 / (step.seconds_per_byte() * level.reference.bandwidth)));
    for (const auto& [table, part] :
         {std::pair{"smpi/os", &twin::Cost::send}, std::pair{"smpi/ois", &twin::Cost::isend},
          std::pair{"smpi/or", &twin::Cost::receive}}) {
      const StraightLine line = step.line(part);
      const std::string values = fmt::format("{:.9g}:{:.9g}", line.intercept, line.slope);
      if (!options[table].ends_with(":" + values)) add(table, first - 1, values);
    }
    first = last + 1;
  }
  return options;
}

}  // namespace mpitwin::calibrate

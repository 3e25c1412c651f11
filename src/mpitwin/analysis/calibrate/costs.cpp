#include "mpitwin/analysis/calibrate/costs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::calibrate {
namespace {

double measurable(double seconds) { return seconds < 1e-9 ? 0 : seconds; }

/// A path's time at any size: beyond the measured ones it follows the path's rate.
double extended_time(const Curves& path, double bytes) {
  const fitting::Knot& first = path.time.knots().front();
  const fitting::Knot& last = path.time.knots().back();
  if (bytes < first.bytes)
    return std::lerp(zero_byte_time(path), first.seconds, bytes / first.bytes);
  return path.time(bytes) + std::max(bytes - last.bytes, 0.0) / path.rate;
}

/// A call's cost below `limit`. At the limit it starts to include the wait for its peer, so the
/// sizes from there on say nothing: it goes on as the last two below them do.
double overhead_below(const fitting::Curve& measured, double limit, double bytes) {
  const auto& knots = measured.knots();
  const auto beyond = std::ranges::lower_bound(knots, limit, {}, &fitting::Knot::bytes);
  if (bytes >= limit) return 0;
  if (beyond == knots.end() || beyond - knots.begin() < 2 || bytes <= beyond[-1].bytes)
    return measurable(measured(bytes));
  const auto [before, last] = std::pair(beyond[-2], beyond[-1]);
  const double slope = std::max((last.seconds - before.seconds) / (last.bytes - before.bytes), 0.0);
  return measurable(std::min(last.seconds + slope * (bytes - last.bytes), measured(bytes)));
}

class CostSplitter {
 public:
  CostSplitter(const Curves& path, const Curves& ends, const Carrier& carrier)
      : path_(path),
        ends_(ends),
        carrier_(carrier),
        buffered_limit_(static_cast<double>(carrier.buffered_limit)),
        eager_limit_(
            std::min(static_cast<double>(find_protocol(ends).eager_limit), buffered_limit_)),
        link_share_(std::min(sustained_rate(ends) / carrier.bandwidth, 1.0)) {
    if (carrier.adapter_rates == nullptr) return;
    std::vector<fitting::Knot> knots;
    for (const auto& [bytes, rate] : *carrier.adapter_rates)
      knots.push_back({static_cast<double>(bytes), static_cast<double>(bytes) / rate});
    occupancy_ = fitting::Curve(std::move(knots));
  }

  /// Every size at which a part bends or steps.
  std::set<double> sizes() const {
    const auto most = static_cast<double>(limits::message_bytes);
    std::set<double> sizes{0, carrier_.burst, most};
    for (const double limit : {eager_limit_, buffered_limit_}) {
      if (limit > 0) sizes.insert({limit - 1, limit});
    }
    for (const fitting::Curve* curve : {&path_.time, &ends_.send, &ends_.isend, &ends_.receive,
                                        &ends_.gap, &ends_.exchange, &occupancy_}) {
      for (const fitting::Knot& knot : curve->knots()) sizes.insert(knot.bytes);
    }
    // The last two rows set the slope beyond them.
    sizes.insert(std::max(most, *sizes.rbegin()) * 2);
    return sizes;
  }

  twin::Cost at(double bytes) const {
    const double wire = std::max(bytes - carrier_.burst, 0.0) / carrier_.bandwidth;
    twin::Cost cost = around_transfer(bytes, wire);
    if (carrier_.adapter_rates != nullptr && carrier_.burst == 0 &&
        (!occupancy_.empty() || ends_.gap.empty()))
      cost = on_shared_adapter(bytes, wire);
    // A gap that an overhead explains is spent on a CPU; any other occupies the link.
    constexpr double explained = 0.85;
    if (const double gap = link_gap(bytes); carrier_.burst == 0 && occupancy_.empty() &&
                                            gap > wire &&
                                            std::max(cost.send, cost.receive) < explained * gap) {
      cost = around_transfer(bytes, gap);
    }
    cost.crossing = crossing_share(bytes) * cost.time;
    return cost;
  }

 private:
  twin::Cost around_transfer(double bytes, double transfer) const {
    twin::Cost cost{.bytes = bytes, .time = extended_time(path_, bytes)};
    cost.transfer = std::min(transfer, cost.time);
    const double room = cost.time - cost.transfer;
    const double send = overhead_below(ends_.send, buffered_limit_, bytes);
    const double receive = overhead_below(ends_.receive, eager_limit_, bytes);
    const double scale = send + receive > room ? room / (send + receive) : 1;
    cost.send = send * scale;
    cost.receive = receive * scale;
    // MPI_Isend's time overlaps the transfer's start on a real host, and delays it in SMPI.
    cost.isend =
        ends_.isend.empty() ? cost.send : std::min(measurable(ends_.isend(bytes)) * scale, room);
    return cost;
  }

  /// Many ranks show how long a message occupies the adapter. What one rank's train takes beyond
  /// that is spent on its CPU.
  twin::Cost on_shared_adapter(double bytes, double wire) const {
    constexpr double assumed_message_time = 50e-9;
    const double occupied = occupancy_.empty() ? assumed_message_time : occupancy_(bytes);
    twin::Cost cost = around_transfer(bytes, std::max(wire, occupied));
    if (const double gap = ends_.gap(bytes);
        ends_.send.empty() && bytes < eager_limit_ && gap > 1.1 * cost.transfer)
      cost.send = cost.isend = std::min(gap, cost.latency());
    return cost;
  }

  /// Beyond the measured sizes the gap grows at the link's rate. Past the eager limit a train waits
  /// for each handshake, which leaves the link free, so its gap says nothing here.
  double link_gap(double bytes) const {
    if (ends_.gap.empty() || bytes >= eager_limit_) return 0;
    const double beyond = std::max(bytes - ends_.gap.knots().back().bytes, 0.0);
    return ends_.gap(bytes) * link_share_ + beyond / carrier_.bandwidth;
  }

  /// By what share of a message's time an exchange exceeds what the links explain.
  double crossing_share(double bytes) const {
    if (ends_.exchange.empty()) return 0;
    const double size = std::min(bytes, ends_.exchange.knots().back().bytes);
    const double alone = extended_time(ends_, size);
    const double wire = size / sustained_rate(ends_);
    const double explained = std::max(alone, wire) + (carrier_.half_duplex ? wire : 0);
    return std::clamp((ends_.exchange(size) - explained) / alone, 0.0, 1.0);
  }

  const Curves& path_;
  const Curves& ends_;
  const Carrier& carrier_;
  double buffered_limit_;
  double eager_limit_;
  /// How much of the link one pair's stream can fill.
  double link_share_;
  fitting::Curve occupancy_;
};

}  // namespace

double zero_byte_time(const Curves& curves) {
  const fitting::Knot& first = curves.time.knots().front();
  return std::max(first.seconds - first.bytes / curves.rate, first.seconds / 1000);
}

double sustained_rate(const Curves& curves) {
  std::vector<double> rates;
  for (const fitting::Knot& knot : curves.gap.knots()) {
    const bool is_large = knot.bytes >= std::max(curves.gap.knots().back().bytes / 4, 64.0 * KiB);
    if (is_large) rates.push_back(knot.bytes / knot.seconds);
  }
  const double streaming = rates.empty() ? 0 : stats::median(rates);
  return streaming > 1.1 * curves.rate ? streaming : curves.rate;
}

double find_burst(const Curves& curves) {
  const auto is_shaped = [&](const fitting::Knot& gap) {
    const double alone = curves.time(gap.bytes);
    return gap.bytes / curves.rate > 1.25 * alone && gap.seconds > 1.25 * alone;
  };
  double largest_shaped = 0;
  for (const fitting::Knot& gap : curves.gap.knots()) {
    if (is_shaped(gap)) largest_shaped = gap.bytes;
  }
  if (largest_shaped == 0) return 0;

  // The bytes by which a large message is ahead of the rate, taken where the rate's own error
  // weighs least: at the smallest sizes that are clear of the bucket. A disturbance only lowers
  // a lead.
  std::vector<double> leads;
  for (const fitting::Knot& knot : curves.time.knots()) {
    const double lead = knot.bytes - curves.rate * (knot.seconds - zero_byte_time(curves));
    const bool is_clear = knot.bytes >= largest_shaped && lead > 0 && lead < knot.bytes / 3;
    if (is_clear && leads.size() < 3) leads.push_back(lead);
  }
  return leads.empty() ? 0 : std::round(std::ranges::max(leads));
}

fitting::Curve with_bucket_bend(const Curves& curves, double burst) {
  std::vector<fitting::Knot> knots = curves.time.knots();
  const double bend = 2 * burst;
  const auto above = std::ranges::lower_bound(knots, bend, {}, &fitting::Knot::bytes);
  if (above == knots.begin() || above == knots.end() || above->bytes == bend) return curves.time;
  const double time = above->seconds - (above->bytes - bend) / curves.rate;
  knots.insert(above, {bend, std::min(std::max(time, above[-1].seconds), curves.time(bend))});
  return fitting::Curve(std::move(knots));
}

std::vector<twin::Cost> split_costs(const Curves& path, const Curves& ends,
                                    const Carrier& carrier) {
  const CostSplitter splitter(path, ends, carrier);
  std::vector<twin::Cost> costs;
  for (const double bytes : splitter.sizes()) costs.push_back(splitter.at(bytes));
  return costs;
}

}  // namespace mpitwin::calibrate

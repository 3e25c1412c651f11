#include "mpitwin/analysis/calibrate/protocol.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "mpitwin/base/limits.hpp"

namespace mpitwin::calibrate {
namespace {

constexpr Bytes usual_eager_limit = 64 * KiB;

std::vector<ProtocolSwitch> find_switches(const Curves& curves) {
  const std::vector<fitting::Segment>& segments = curves.segments;
  constexpr double least_step = 1.1;
  std::vector<ProtocolSwitch> switches;
  for (std::size_t i = 1; i < segments.size(); ++i) {
    const fitting::Segment& before = segments[i - 1];
    const fitting::Segment& after = segments[i];
    const bool is_far = after.first > 4 * before.last;  // for a line to be extended
    if (before.first == before.last || is_far) continue;
    // Lines that cross between the two sizes are a bend, not a step.
    const double early = after(before.last) / before(before.last);
    // No protocol takes less for more bytes, or more than in proportion.
    const double expected = std::clamp(before(after.first), before(before.last),
                                       before(before.last) * after.first / before.last);
    const double late = after(after.first) / expected;
    const bool has_slope = after.first < after.last;
    const bool rises = late > least_step && (!has_slope || early > 1);
    const bool falls = late < 1 / least_step && has_slope && early < 1;
    const double error = std::hypot(curves.time_error(before.last) / before(before.last),
                                    curves.time_error(after.first) / after(after.first));
    if ((rises || falls) && std::abs(std::log(late)) > 4 * error) {
      switches.push_back({static_cast<Bytes>(before.last), static_cast<Bytes>(after.first), late});
    }
  }
  return switches;
}

/// A rendezvous costs a round trip, so it shows as a step up among the middle sizes.
Bytes limit_from_steps(const std::vector<ProtocolSwitch>& switches) {
  ProtocolSwitch largest{.above = usual_eager_limit, .step = 1.2};
  for (const ProtocolSwitch& found : switches) {
    if (found.above >= 4 * KiB && found.above <= 512 * KiB && found.step > largest.step) {
      largest = found;
    }
  }
  return largest.above;
}

/// The limit that best parts the sizes of `measured` where `holds` from the larger ones.
Bytes limit_where(const fitting::Curve& measured, const std::function<bool(double)>& holds,
                  const std::vector<ProtocolSwitch>& switches) {
  const std::vector<fitting::Knot>& knots = measured.knots();
  std::size_t below = 0;
  int lead = 0;
  int best_lead = 0;
  for (std::size_t i = 0; i < knots.size(); ++i) {
    lead += holds(knots[i].bytes) ? 1 : -1;
    if (lead >= best_lead) {
      best_lead = lead;
      below = i + 1;
    }
  }
  if (below == 0) return 0;
  const auto last = static_cast<Bytes>(knots[below - 1].bytes);
  if (below == knots.size()) {
    // It holds for all that was measured, and so until the next step in time, if that is near.
    const auto next = std::ranges::upper_bound(switches, last, {}, &ProtocolSwitch::above);
    const bool is_near = next != switches.end() && next->above <= 4 * last;
    return std::clamp(is_near ? next->above : last + 1, usual_eager_limit, limits::message_bytes);
  }
  const auto next = std::min(static_cast<Bytes>(knots[below].bytes), limits::message_bytes);
  // Libraries set their limits at powers of two.
  return std::min(next, std::max(std::bit_ceil(last + 1), usual_eager_limit));
}

}  // namespace

Protocol find_protocol(const Curves& curves) {
  // The ping_pong kernel's receiver comes 1 ms and two one-way times late.
  const auto ignores_late_receiver = [&](double bytes) {
    return !curves.late_send.empty() && curves.late_send(bytes) < curves.time(bytes) + 0.5e-3;
  };
  const auto returns_early = [&](double bytes) {
    return curves.late_send.empty() ? curves.send(bytes) < curves.time(bytes) / 2
                                    : ignores_late_receiver(bytes);
  };
  const auto arrives_unasked = [&](double bytes) {
    return (curves.late_send.empty() || ignores_late_receiver(bytes)) &&
           curves.receive(bytes) < 0.9 * curves.time(bytes);
  };

  Protocol protocol{.switches = find_switches(curves)};
  const Bytes guess = limit_from_steps(protocol.switches);
  const fitting::Curve& sending = curves.late_send.empty() ? curves.send : curves.late_send;
  const fitting::Curve& receiving = curves.late_send.empty() ? curves.receive : curves.late_send;
  protocol.measured = !receiving.empty();
  protocol.eager_limit =
      receiving.empty() ? guess : limit_where(receiving, arrives_unasked, protocol.switches);
  protocol.buffered_limit = sending.empty()
                                ? protocol.eager_limit
                                : limit_where(sending, returns_early, protocol.switches);
  protocol.eager_limit = std::min(protocol.eager_limit, protocol.buffered_limit);
  return protocol;
}

}  // namespace mpitwin::calibrate

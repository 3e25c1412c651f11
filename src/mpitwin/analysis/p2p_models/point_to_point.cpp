#include "mpitwin/analysis/p2p_models/point_to_point.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpitwin/base/fitting/least_squares.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/units.hpp"

namespace mpitwin::p2p_models {
namespace {

/// From the last knot to one at most half its size, so that close knots do not amplify noise.
double final_slope(const std::vector<fitting::Knot>& knots) {
  const fitting::Knot& last = knots.back();
  auto other = knots.rbegin();
  while (other + 1 != knots.rend() && 2 * other->bytes > last.bytes) ++other;
  if (other->bytes == last.bytes) return 0;
  return std::max((last.seconds - other->seconds) / (last.bytes - other->bytes), 0.0);
}

double extended(const std::vector<fitting::Knot>& knots, double bytes) {
  const fitting::Knot& first = knots.front();
  const fitting::Knot& last = knots.back();
  if (bytes >= last.bytes) return last.seconds + (bytes - last.bytes) * final_slope(knots);
  const auto above =
      std::ranges::upper_bound(knots, std::max(bytes, first.bytes), {}, &fitting::Knot::bytes);
  if (above == knots.end()) return first.seconds;
  const fitting::Knot& below = *(above - 1);
  double slope = (above->seconds - below.seconds) / (above->bytes - below.bytes);
  if (bytes < first.bytes) slope = std::clamp(slope, 0.0, first.seconds / first.bytes);
  return below.seconds + (bytes - below.bytes) * slope;
}

double time_by(const Hockney& model, double bytes) {
  return model.latency + bytes * model.seconds_per_byte;
}
double time_by(const LogGP& model, double bytes) {
  return model.latency + 2 * model.overhead + std::max(bytes - 1, 0.0) * model.gap_per_byte;
}
double time_by(const PLogP& model, double bytes) {
  return model.latency + extended(model.gap, bytes);
}
double time_by(const Piecewise& model, double bytes) { return extended(model.times, bytes); }

std::string rate_text(double seconds_per_byte) {
  return seconds_per_byte > 0 ? format_rate(1 / seconds_per_byte) : "unknown";
}

std::string text_of(const Hockney& model) {
  return fmt::format("latency {}, bandwidth {}", format_seconds(model.latency),
                     rate_text(model.seconds_per_byte));
}
std::string text_of(const LogGP& model) {
  return fmt::format("L {}, o {}, g {}, 1/G {}", format_seconds(model.latency),
                     format_seconds(model.overhead), format_seconds(model.gap),
                     rate_text(model.gap_per_byte));
}
std::string text_of(const PLogP& model) {
  return fmt::format("L {}, g from {} to {}", format_seconds(model.latency),
                     format_seconds(model.gap.front().seconds),
                     format_seconds(model.gap.back().seconds));
}
std::string text_of(const Piecewise& model) {
  return fmt::format("{} sizes, from {} to {}", model.times.size(),
                     format_seconds(model.times.front().seconds),
                     format_seconds(model.times.back().seconds));
}

/// Overheads may overlap the wire time or each other, so they get no more than the whole.
LogGP fit_loggp(const PairCurves& curves) {
  const fitting::Knot& smallest = curves.one_way.front();
  LogGP model{.gap = curves.gap.front().seconds, .gap_per_byte = final_slope(curves.gap)};
  const double fixed = std::max(smallest.seconds - time_by(model, smallest.bytes), 0.0);
  model.overhead =
      std::min(curves.send_overhead.front().seconds + curves.receive_overhead.front().seconds,
               fixed) /
      2;
  model.latency = fixed - 2 * model.overhead;
  return model;
}

PLogP fit_plogp(const PairCurves& curves) {
  const fitting::Knot& smallest = curves.one_way.front();
  return {std::max(smallest.seconds - extended(curves.gap, smallest.bytes), 0.0),
          curves.send_overhead, curves.receive_overhead, curves.gap};
}

std::vector<double> relative_errors(const Fit& fitted, const std::vector<fitting::Knot>& times) {
  const bool interpolates = std::holds_alternative<Piecewise>(fitted.model);
  std::vector<double> errors;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (times[i].seconds <= 0 || (interpolates && (i == 0 || i + 1 == times.size()))) continue;
    const double predicted = interpolates ? extended({times[i - 1], times[i + 1]}, times[i].bytes)
                                          : fitted.predict(times[i].bytes);
    errors.push_back(std::abs(predicted / times[i].seconds - 1));
  }
  return errors;
}

}  // namespace

const std::vector<std::string>& model_names() {
  static const std::vector<std::string> names{"hockney", "loggp", "plogp", "piecewise"};
  return names;
}

bool needs_message_costs(const std::string& model) { return model == "loggp" || model == "plogp"; }

std::string Fit::name() const { return model_names()[model.index()]; }

std::string Fit::parameters() const {
  return std::visit([](const auto& chosen) { return text_of(chosen); }, model);
}

double Fit::predict(double bytes) const {
  return std::visit([bytes](const auto& chosen) { return time_by(chosen, bytes); }, model);
}

Hockney fit_line(const std::vector<fitting::Knot>& points) {
  fitting::LeastSquares squares;
  for (const auto [bytes, seconds] : points) {
    squares.add({points.size() > 1 ? bytes : 0}, seconds,
                1 / std::pow(std::max(seconds, 1e-12), 2));
  }
  const auto line = squares.best_without_negatives();
  return {line.intercept, line.slopes[0]};
}

Fit fit(const std::string& model, const PairCurves& curves) {
  Fit fitted{Piecewise{curves.one_way}};
  if (model == "hockney") fitted.model = fit_line(curves.one_way);
  if (model == "loggp") fitted.model = fit_loggp(curves);
  if (model == "plogp") fitted.model = fit_plogp(curves);
  const std::vector<double> errors = relative_errors(fitted, curves.one_way);
  if (!errors.empty()) {
    fitted.median_error = stats::median(errors);
    fitted.worst_error = std::ranges::max(errors);
  }
  return fitted;
}

}  // namespace mpitwin::p2p_models

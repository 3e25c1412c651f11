#pragma once

#include <string>
#include <variant>
#include <vector>

#include "mpitwin/base/fitting/curve.hpp"

/// Models of the one-way time of a message between two ranks.
namespace mpitwin::p2p_models {

/// Medians by ascending size. The last three are empty unless a model needs them.
struct PairCurves {
  std::vector<fitting::Knot> one_way;
  std::vector<fitting::Knot> send_overhead;
  std::vector<fitting::Knot> receive_overhead;
  std::vector<fitting::Knot> gap;
};

/// latency + bytes * seconds_per_byte
struct Hockney {
  double latency = 0;
  double seconds_per_byte = 0;

  bool operator==(const Hockney&) const = default;
};

/// L + 2o + (bytes - 1) G, with g between the starts of two small messages.
struct LogGP {
  double latency = 0;
  double overhead = 0;
  double gap = 0;
  double gap_per_byte = 0;

  bool operator==(const LogGP&) const = default;
};

/// L + g(bytes): LogP with overheads and a gap that depend on the size.
struct PLogP {
  double latency = 0;
  std::vector<fitting::Knot> send_overhead;
  std::vector<fitting::Knot> receive_overhead;
  std::vector<fitting::Knot> gap;

  bool operator==(const PLogP&) const = default;
};

/// Straight lines between the measured sizes, carried on beyond the outer ones.
struct Piecewise {
  std::vector<fitting::Knot> times;

  bool operator==(const Piecewise&) const = default;
};

struct Fit {
  std::variant<Hockney, LogGP, PLogP, Piecewise> model;
  /// Relative, over the measured sizes. Interpolation is judged on each inner size without it.
  double median_error = 0;
  double worst_error = 0;

  std::string name() const;
  /// For people.
  std::string parameters() const;
  double predict(double bytes) const;

  bool operator==(const Fit&) const = default;
};

/// "hockney", "loggp", "plogp" and "piecewise".
const std::vector<std::string>& model_names();
/// Whether it is fitted to overheads and gaps as well as one-way times.
bool needs_message_costs(const std::string& model);
Fit fit(const std::string& model, const PairCurves& curves);

/// Least relative squares, with neither term negative.
Hockney fit_line(const std::vector<fitting::Knot>& points);

}  // namespace mpitwin::p2p_models

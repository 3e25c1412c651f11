#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpitwin/model/curve.hpp"
#include "mpitwin/model/segments.hpp"
#include "mpitwin/model/twin.hpp"
#include "mpitwin/stats/histogram.hpp"

namespace mpitwin::calibrate {

/// One metric on one path, by message size.
struct Samples {
  std::map<Bytes, stats::Histogram> single;
  /// The median of each launch in `single`.
  std::map<Bytes, std::vector<double>> launch_medians;
  /// Other tools' averages, which say nothing about noise.
  std::map<Bytes, stats::Histogram> averages;

  /// Averages fill in only where no size within a factor of 1.45 has single samples.
  bool uses_average(Bytes bytes) const;
};
/// By metric.
using Metrics = std::map<std::string, Samples>;

/// The medians of one path against size. A curve is empty if its metric was not measured.
struct Curves {
  model::Curve time;
  /// The standard error of the measured medians; 0 where it is not known.
  model::Curve time_error;
  model::Curve send;
  model::Curve isend;
  model::Curve receive;
  model::Curve gap;
  model::Curve late_send;
  model::Curve exchange;
  /// `time` as straight lines.
  std::vector<model::Segment> segments;
  /// The bytes a second that a large message approaches; 0 if the sizes cannot tell.
  double rate = 0;
};

/// Sizes that lie far apart keep their medians, as far as their launches agree on them. Close ones
/// are smoothed into segments, from which a size's `time` departs only as far as its own samples
/// support.
Curves fit_curves(const Metrics& metrics);

/// Sizes within a factor of 1.45 pool their samples, each relative to its own median.
std::vector<model::NoiseBand> fit_noise(const Samples& samples, const model::Curve& time);

}  // namespace mpitwin::calibrate

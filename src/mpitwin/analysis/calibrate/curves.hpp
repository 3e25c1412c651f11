#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/fitting/curve.hpp"
#include "mpitwin/base/fitting/segments.hpp"
#include "mpitwin/base/stats/histogram.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::calibrate {

/// Sizes within this factor count as alike.
inline constexpr double band_width = 1.45;
/// Fewer samples than this say nothing about their spread.
inline constexpr std::uint64_t few_samples = 5;
/// Below any timer's resolution; it keeps relative errors finite.
inline constexpr double least_time = 1e-10;

/// The relative standard error; empty with few samples.
std::optional<double> error_of_median(const stats::Histogram& samples);

/// One metric on one path, by message size.
struct Samples {
  std::map<Bytes, stats::Histogram> single;
  /// The same, launch by launch.
  std::map<Bytes, std::vector<stats::Histogram>> launches;
  /// Other tools' averages, which say nothing about noise.
  std::map<Bytes, stats::Histogram> averages;

  /// Averages fill in only where no size within a factor of 1.45 has single samples.
  bool uses_average(Bytes bytes) const;
};
/// By metric.
using Metrics = std::map<std::string, Samples>;

/// The medians of one path against size. A curve is empty if its metric was not measured.
struct Curves {
  fitting::Curve time;
  /// The standard error of the measured medians; 0 where it is not known.
  fitting::Curve time_error;
  fitting::Curve send;
  fitting::Curve isend;
  fitting::Curve receive;
  fitting::Curve gap;
  fitting::Curve late_send;
  fitting::Curve exchange;
  /// `time` as straight lines.
  std::vector<fitting::Segment> segments;
  /// The bytes a second that a large message approaches; 0 if the sizes cannot tell.
  double rate = 0;
};

/// Sizes that lie far apart keep their medians, as far as their launches agree on them. Close ones
/// are smoothed into segments, from which a size's `time` departs only as far as its own samples
/// support.
Curves fit_curves(const Metrics& metrics);

/// The standard deviation of the logarithm of a time, judged by how well each measured size is
/// predicted by its neighbours.
double interpolation_error(const std::vector<fitting::Knot>& times);

}  // namespace mpitwin::calibrate

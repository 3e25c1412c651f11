#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/calibrate/input.hpp"
#include "mpitwin/analysis/calibrate/protocol.hpp"
#include "mpitwin/topology/topology.hpp"
#include "mpitwin/twin/twin.hpp"

/// From measurements to a twin; docs/calibration.md gives the method.
namespace mpitwin::calibrate {

struct Options {
  /// Without a topology: so many hosts under one switch, instead of those that were measured.
  std::optional<int> hosts;
  bool noise = true;
  /// Of every host, whatever the topology or the measurements say.
  std::optional<int> cores;
  /// For the uplinks that nothing measured: what the hosts below can send, over the capacity.
  std::optional<double> oversubscription;
};

/// The algorithm that explains a collective from one size to another.
struct IdentifiedRange {
  twin::Collective collective = twin::Collective::barrier;
  twin::Measure measure = twin::Measure::message;
  Bytes first = 0;
  Bytes last = 0;
  std::string algorithm;
  /// Those that the measurements cannot tell from it.
  std::vector<std::string> alike;
  /// Of the range's corrections.
  twin::Stretch least;
  twin::Stretch most;
};

struct Calibration {
  /// Ready for `topology::to_simgrid_xml`, with `twin` among its props.
  topology::Topology platform;
  twin::Twin twin;
  Protocol protocol;
  std::vector<IdentifiedRange> algorithms;
  /// What was assumed for want of a measurement, and what looks wrong.
  std::vector<std::string> notes;
};

/// Of `layout` only the graph and routes count, except for links that nothing measured. Throws
/// InputError if the inputs hold no point-to-point time.
Calibration fit(const std::vector<Input>& inputs, const std::optional<topology::Topology>& layout,
                const Options& options = {});

/// The levels, links, protocol switches and notes, for people.
std::string summary_text(const Calibration& calibration);

}  // namespace mpitwin::calibrate

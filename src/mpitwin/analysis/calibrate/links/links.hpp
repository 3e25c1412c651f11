#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/calibrate/evidence.hpp"
#include "mpitwin/topology/topology.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::calibrate {

/// What one pair of hosts measured: the time of an empty message, and the rate of a stream.
struct MeasuredRoute {
  topology::HostId from = 0;
  topology::HostId to = 0;
  twin::RouteValues values;
};

std::vector<Trial::Flow> flows_of(const std::vector<MeasuredRoute>& routes);

/// Makes a link half or full duplex, if both were measured.
void fit_sharing(topology::Link& link, const Throughput& measured);

/// Gives the links of a tree or a wired network the values that explain `routes`, of which there is
/// at least one, and the throughputs in `evidence`. Links in like places get like values, and a
/// fabric its routing. What is assumed goes to `notes`, and is returned. `oversubscription` is that
/// of `Options`.
twin::UnmeasuredLinks fit_links(topology::Topology& platform,
                                const std::vector<MeasuredRoute>& routes, const Evidence& evidence,
                                std::optional<double> oversubscription,
                                std::vector<std::string>& notes);

}  // namespace mpitwin::calibrate

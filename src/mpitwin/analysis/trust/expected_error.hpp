#pragma once

#include <string>
#include <vector>

#include "mpitwin/results/result.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::plan::collectives {
class Forecaster;
}

namespace mpitwin::trust {

/// Four in five values of a normal distribution lie within so many standard deviations.
inline constexpr double four_in_five = 1.28;

/// The standard deviation of the logarithm of an algorithm's time, when it is set against another
/// of the same library: what slows both alike does not count.
double deviation_in_contest(const twin::Twin& twin, plan::collectives::Forecaster& job,
                            twin::Collective collective, Bytes bytes,
                            const twin::Decision& decision);

/// Gives each time of one simulated launch its expected error, unless it rests on links that
/// nothing measured. The series must have their grounds. `rank_hosts` has one name a rank.
void set_expected_errors(results::Result& launch, const twin::Twin& twin,
                         const topology::Topology& platform,
                         const std::vector<std::string>& rank_hosts);

}  // namespace mpitwin::trust

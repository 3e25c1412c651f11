#pragma once

#include "mpitwin/kernels/pair_latency/exchange.hpp"

/// What follows the rounds. Rank 0, which holds the survey, calls up a few ranks at a time while
/// all others sleep. Both functions are collective over the launch.
namespace mpitwin::kernels::pair_latency {

void measure_suspects_alone(const harness::Context& context, const Study& study, Rallies& rallies,
                            diagnose::Survey& survey);

void measure_uplinks_under_load(const harness::Context& context, const Study& study,
                                diagnose::Survey& survey);

}  // namespace mpitwin::kernels::pair_latency

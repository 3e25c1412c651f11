#pragma once

#include "mpitwin/backends/launch/progress.hpp"
#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::launch {

/// The heading of a launch that starts no rank.
results::Provenance provenance_of_playing(const kernels::Job& job);

/// Plays up to `most` of the pieces at once, and returns their results in order. Once `wants_stop`,
/// those that are unfinished give only a failure.
std::vector<results::Result> play_pieces(const kernels::Playbill& bill, int most,
                                         const std::function<bool()>& wants_stop,
                                         Progress& progress, const std::string& prefix);

}  // namespace mpitwin::launch

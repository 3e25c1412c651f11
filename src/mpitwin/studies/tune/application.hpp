#pragma once

#include <string>
#include <vector>

#include "mpitwin/studies/tune/request.hpp"
#include "mpitwin/trace/trace.hpp"
#include "mpitwin/twin/twin.hpp"

/// Tuning for one program, from its trace.
namespace mpitwin::tune {

/// Those of `uses` that are among `wanted`. Where a collective has very many sizes, the least of
/// each doubling and the greatest of all stand for them.
Calls calls_in(const std::vector<trace::CollectiveUse>& uses,
               const std::vector<twin::Collective>& wanted);

/// Replays the request's trace on `twin` without `rules` and with them, and says what they gain.
results::Note predicted_gain(const Request& request, twin::Twin twin, topology::Topology platform,
                             const std::vector<twin::Departure>& rules);

}  // namespace mpitwin::tune

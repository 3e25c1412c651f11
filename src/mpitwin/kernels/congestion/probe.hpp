#pragma once

#include <string>
#include <vector>

#include "mpitwin/kernels/harness/context.hpp"

namespace mpitwin::kernels::congestion {

/// Collective over the launch: measures the queue that calibration fits. The first of `ranks`,
/// which is rank 0, times round trips to the last, while 0, 1, 2, 4 and 8 of the others stream to
/// that one. An incast has a queue on any network, with a known number of flows and in one
/// direction only. With fewer than four `ranks` it notes that it is not applicable.
void probe_queue(const harness::Context& context, const std::vector<int>& ranks,
                 const std::string& label);

}  // namespace mpitwin::kernels::congestion

#pragma once

#include "mpitwin/kernels/harness/context.hpp"
#include "mpitwin/kernels/multicast/study.hpp"

namespace mpitwin::kernels::multicast {

/// Records each algorithm's ratio to the bound, and the winner at each size. `times` is by case.
void record_findings(const harness::Context& context, const Study& study,
                     const std::vector<std::vector<double>>& times);

}  // namespace mpitwin::kernels::multicast

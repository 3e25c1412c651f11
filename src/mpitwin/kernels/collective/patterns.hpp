#pragma once

#include "mpitwin/kernels/collective/study.hpp"
#include "mpitwin/kernels/harness/loop.hpp"

namespace mpitwin::kernels::collective {

/// The caller's part in `which`. It works in `buffer`.
harness::Experiment experiment_for(const harness::Context& context, const Case& which,
                                   harness::Payload& buffer);

}  // namespace mpitwin::kernels::collective

#pragma once

#include <string>
#include <vector>

#include "mpitwin/kernels/harness/context.hpp"
#include "mpitwin/kernels/runner/shared_study.hpp"

namespace mpitwin::runner {

/// Collective. On the leader, a result without findings yet: where and how they will be measured,
/// and what a check of real ranks' binding, clocks and, if `command` asks for it, pace has shown.
results::Result heading_of(const Study& study, const harness::Context& context,
                           const std::vector<std::string>& command);

}  // namespace mpitwin::runner

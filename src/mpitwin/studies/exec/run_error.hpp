#pragma once

#include "mpitwin/backends/launch/job.hpp"

namespace mpitwin::exec {

/// On a twin, gives the run time the errors of its calls and its computation, each weighted by its
/// share in the breakdown; or none, if one of them has no figure.
void set_expected_error(results::Result& result, const launch::Job& job);

}  // namespace mpitwin::exec

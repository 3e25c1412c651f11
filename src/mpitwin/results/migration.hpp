#pragma once

#include "mpitwin/results/result.hpp"

namespace mpitwin::results {

/// Format 1 did not say whose loop timed an imported collective, and called OSU's mean over ranks
/// `completion_time`. The result's provenance and notes tell both.
void migrate_from_format_1(Result& result);

}  // namespace mpitwin::results

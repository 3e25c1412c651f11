#pragma once

#include "mpitwin/kernels/multicast/study.hpp"

namespace mpitwin::kernels::multicast {

results::Series series_of(const Study& study, const Case& which, const std::vector<double>& times,
                          const std::string& algorithm);

/// Each algorithm's ratio to the bound, the winner at each size, the plans, and what was left out.
/// `times` is by case.
results::Result findings_of(const Study& study, const std::vector<std::vector<double>>& times);

}  // namespace mpitwin::kernels::multicast

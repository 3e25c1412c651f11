#pragma once

#include <vector>

#include "mpitwin/analysis/diagnose/finding.hpp"
#include "mpitwin/analysis/diagnose/survey/survey.hpp"

namespace mpitwin::diagnose {

/// The fewest hosts, uplinks and pairs that account for the survey's bit errors.
std::vector<Finding> explain_corruption(const Survey& survey, const Fabric& fabric);

}  // namespace mpitwin::diagnose

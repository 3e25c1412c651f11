#pragma once

#include <string>
#include <vector>

#include "mpitwin/analysis/diagnose/changes.hpp"

namespace mpitwin::diagnose {

/// For scripts; docs/diagnosis.md describes it.
std::string to_json(const Diagnosis& diagnosis, const std::vector<Change>& changes);

}  // namespace mpitwin::diagnose

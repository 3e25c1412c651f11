#pragma once

#include <string>

#include "mpitwin/twin/twin.hpp"

/// Twins of format 1, which list the series that they were fitted on and nothing of their links.
namespace mpitwin::twin {

/// Infers from those series what was measured. Whatever they do not show counts as assumed.
void infer_coverage(Twin& twin, const topology::Topology& platform);

/// Brings a twin's props to the current format, which must happen before its links are edited.
/// A plain platform stays as it is. Throws as `read_twin` does.
void upgrade_twin(topology::Topology& platform, const std::string& file = {});

}  // namespace mpitwin::twin

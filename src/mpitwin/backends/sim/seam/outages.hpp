#pragma once

#include <string>
#include <vector>

namespace mpitwin::simulator::seam {

/// From now on, tells standard error when a state_file first turns off one of `hosts`, or a link.
/// The failure that follows does not name it.
void report_outages(const std::vector<std::string>& hosts);

}  // namespace mpitwin::simulator::seam

#pragma once

#include <string_view>

namespace mpitwin::simulator::collectives {

/// Puts our plans in the place of the algorithms that SMPI has by default. The scans and the
/// non-blocking collectives, for which it has no choice, always follow them.
void replace_default_algorithms();
/// Whether no SimGrid option names an algorithm for the collective of that name.
bool is_left_to_us(std::string_view collective);

}  // namespace mpitwin::simulator::collectives

#pragma once

namespace mpitwin::simulator::collectives {

/// Puts our plans in the place of the algorithms that SMPI has by default. The scans and the
/// non-blocking collectives, for which it has no choice, always follow them.
void replace_default_algorithms();

}  // namespace mpitwin::simulator::collectives

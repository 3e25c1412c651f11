#pragma once

#include <string>

/// Tells a slow simulation from a stuck one. It is alive while messages move or while its steps are
/// long, as those of computing ranks are. Ranks that only poll, or one that never comes back to
/// MPI, give no pulse, and the command that started the simulator ends it.
namespace mpitwin::simulator {

/// For `count_marker`, see Options.
void watch_progress(const std::string& count_marker);

}  // namespace mpitwin::simulator

#pragma once

#include <optional>

#include "mpitwin/backends/sim/hooks.hpp"

namespace mpitwin::simulator {

/// Completes SimGrid's options, once the command line and the platform's `<config>` are read and
/// before the network is built. Throws InputError for one that would be without effect, or would
/// put a twin out of effect.
void settle_options(const std::optional<LoadedTwin>& loaded);

}  // namespace mpitwin::simulator

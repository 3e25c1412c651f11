#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/twin/twin.hpp"

namespace mpitwin::simulator {

/// SMPI adds this many bytes to every message.
inline constexpr double smpi_envelope = 16;

struct LoadedTwin {
  topology::Topology platform;
  twin::Twin twin;
};

/// Empty for a plain platform. Throws InputError.
std::optional<LoadedTwin> load_twin(const std::string& path);

/// Makes SimGrid's network, once it is built, follow a twin's tables and noise, or without one
/// take exactly latency + size / bandwidth. `hosts` has one name a rank.
void install_hooks(const std::optional<LoadedTwin>& loaded, const std::vector<std::string>& hosts,
                   std::uint64_t seed);

}  // namespace mpitwin::simulator

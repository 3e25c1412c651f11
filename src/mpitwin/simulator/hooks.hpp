#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/model/twin.hpp"

namespace mpitwin::simulator {

struct LoadedTwin {
  topology::Topology platform;
  model::Twin twin;
};

/// Empty for a plain platform. Throws InputError.
std::optional<LoadedTwin> load_twin(const std::string& path);

/// Makes SimGrid's network, once it is built, follow a twin's tables and noise, or without one
/// take exactly latency + size / bandwidth. `hosts` has one name a rank.
void install_hooks(const std::optional<LoadedTwin>& loaded, const std::vector<std::string>& hosts,
                   std::uint64_t seed);

}  // namespace mpitwin::simulator

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/twin/terms/queues.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::simulator {

using twin::smpi_envelope;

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

/// The calling rank begins (+1) or ends (-1) a collective's message, which a correction applies to.
void count_stretched_message(double bytes, const twin::Stretch& stretch, int change);
/// Once a step's messages are through: the calling rank waits for its host's memory, and reduces.
void finish_step(double reduced_bytes, const twin::Stretch& stretch);

}  // namespace mpitwin::simulator

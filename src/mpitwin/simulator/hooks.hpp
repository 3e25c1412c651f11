#pragma once

#include <cstdint>

namespace mpitwin::simulator {

/// Makes SimGrid's network follow the loaded platform: a twin's tables and noise, or on a plain
/// platform exactly latency + size / bandwidth. Throws InputError if the twin cannot be read.
void install_hooks(std::uint64_t seed);

}  // namespace mpitwin::simulator

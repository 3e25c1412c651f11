#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mpitwin/base/units.hpp"

namespace mpitwin::diagnose {

/// Six equal stretches that provoke different bit errors: zeros, ones, alternating bits,
/// alternating words, a walking one, and seeded random bytes.
std::vector<std::byte> test_patterns(Bytes bytes, std::uint64_t seed);

std::uint64_t differing_bits(std::span<const std::byte> a, std::span<const std::byte> b);

}  // namespace mpitwin::diagnose

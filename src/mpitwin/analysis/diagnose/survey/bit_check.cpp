#include "mpitwin/analysis/diagnose/survey/bit_check.hpp"

#include <bit>
#include <cstring>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"

namespace mpitwin::diagnose {

std::vector<std::byte> test_patterns(Bytes bytes, std::uint64_t seed) {
  Random random(seed);
  const auto pattern_byte = [&](Bytes i) -> std::uint64_t {
    switch (6 * i / bytes) {
      case 0:
        return 0x00;
      case 1:
        return 0xff;
      case 2:
        return i % 2 == 0 ? 0x55 : 0xaa;
      case 3:
        return i / 8 % 2 == 0 ? 0x00 : 0xff;
      case 4:
        return std::uint64_t{1} << (i / 8 % 64) >> (8 * (i % 8));
      default:
        return random.next();
    }
  };
  std::vector<std::byte> patterns(bytes);
  for (Bytes i = 0; i < bytes; ++i) patterns[i] = static_cast<std::byte>(pattern_byte(i) & 0xff);
  return patterns;
}

std::uint64_t differing_bits(std::span<const std::byte> a, std::span<const std::byte> b) {
  if (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0) return 0;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    bits += at(std::popcount(std::to_integer<unsigned>(a[i] ^ b[i])));
  return bits;
}

}  // namespace mpitwin::diagnose

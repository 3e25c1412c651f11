#pragma once

#include <cstdint>

/// Input past these limits is refused at once; docs/formats.md lists them.
namespace mpitwin::limits {

inline constexpr std::uint64_t file_bytes = 1ULL << 30;
inline constexpr std::uint64_t scenario_bytes = 32ULL << 10;
inline constexpr std::uint64_t message_bytes = 1ULL << 30;
inline constexpr int nesting = 64;
inline constexpr int hosts = 1'000'000;
inline constexpr int ranks = 1'000'000;
inline constexpr int simulated_ranks = 30'000;
inline constexpr int repetitions = 10'000'000;
inline constexpr int launches = 1'000;

}  // namespace mpitwin::limits

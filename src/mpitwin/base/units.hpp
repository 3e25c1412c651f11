#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Inside mpitwin, sizes are bytes, times are seconds and rates are bytes a second.
namespace mpitwin {

using Bytes = std::uint64_t;

inline constexpr Bytes KiB = 1024;
inline constexpr Bytes MiB = 1024 * KiB;
inline constexpr Bytes GiB = 1024 * MiB;

/// "8", "16KiB", "1.5 MB". A bare "16K" is refused: it may mean 16,000 or 16,384.
std::optional<Bytes> parse_bytes(std::string_view text);
/// "2us", "1.5 ms", "10min". The unit is required.
std::optional<double> parse_seconds(std::string_view text);
/// "10Gbps", "200Mbit/s", "1.25GBps", "3 GiB/s". The unit is required.
std::optional<double> parse_rate(std::string_view text);

/// For people: "16 KiB", "7.45 us", "11.7 GB/s".
std::string format_bytes(Bytes bytes);
std::string format_seconds(double seconds);
std::string format_rate(double bytes_per_second);

}  // namespace mpitwin

#pragma once

#include <otf2/otf2.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

/// What writing and reading an OTF2 archive share; docs/formats.md describes what we add to it.
namespace mpitwin::trace {

inline constexpr const char* version_property = "MPITWIN::FORMAT_VERSION";
inline constexpr int trace_format_version = 1;

/// All are unsigned and have 64 bits.
enum class Attribute : OTF2_AttributeRef {
  computation,
  failed_polls,
  interrupted,
  unmodelled,
  synchronous,
  buffered,
  element_bytes,
  keeps_order,
  probed_rank,
  probed_tag,
  probed_communicator
};
inline constexpr std::array attribute_names{
    "mpitwin::computation",   "mpitwin::failed_polls",       "mpitwin::interrupted",
    "mpitwin::unmodelled",    "mpitwin::synchronous",        "mpitwin::buffered",
    "mpitwin::element_bytes", "mpitwin::keeps_order",        "mpitwin::probed_rank",
    "mpitwin::probed_tag",    "mpitwin::probed_communicator"};

/// The parameter of a vector collective, which comes once for each rank.
inline constexpr const char* block_parameter = "mpitwin::block_bytes";

/// The anchor file: `path` if it ends in ".otf2", and otherwise one in that directory.
std::filesystem::path anchor_of(const std::string& path);

/// Whether a file of definitions or events is there, with the mark of its end. The library reads
/// on beyond that of one that is cut short.
bool is_whole(const std::filesystem::path& file);

/// Whether an anchor file has room for as many properties as it states. The library would spend
/// minutes and gigabytes on those of a damaged one.
bool holds_its_properties(const std::filesystem::path& anchor);

/// From now on the library prints nothing, and `otf2_complaint` has its first words since the last
/// time that it was asked.
void silence_otf2();
std::string otf2_complaint();

/// Owns `handle`, which `close` ends.
template <auto close, class Handle>
auto owned(Handle* handle) {
  const auto deleter = [](Handle* open) { close(open); };
  return std::unique_ptr<Handle, decltype(deleter)>(handle, deleter);
}

}  // namespace mpitwin::trace

#include "mpitwin/backends/emu/counters.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::emulation {
namespace {

std::uint64_t counter_at(std::string_view line, std::size_t word) {
  const auto words = words_of(line);
  const auto value = word < words.size() ? parse_integer(words[word]) : std::nullopt;
  if (!value) throw RunError(fmt::format("cannot read a link's counters from '{}'", line));
  return static_cast<std::uint64_t>(*value);
}

}  // namespace

Bytes bytes_sent(std::string_view device_table, std::string_view device) {
  constexpr std::size_t receive_columns = 8;
  for (const std::string_view line : lines_of(device_table)) {
    const auto fields = split(line, ':');
    if (fields.size() == 2 && fields[0] == device) return counter_at(fields[1], receive_columns);
  }
  throw RunError(fmt::format("the emulated link {} has gone", device));
}

std::uint64_t packets_dropped(std::string_view queue_listing, std::string_view device) {
  // qdisc bfifo 8001: dev eth0 parent 2:2 limit 2Mb
  //  Sent 9014 bytes 1 pkt (dropped 0, overlimits 0 requeues 0)
  const auto lines = lines_of(queue_listing);
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    const auto words = words_of(lines[i]);
    if (words.size() > 4 && words[1] == "bfifo" && words[4] == device)
      return counter_at(lines[i + 1].substr(0, lines[i + 1].find(',')), 6);
  }
  return 0;
}

std::uint64_t segments_retransmitted(std::string_view protocol_table) {
  // Each protocol has a line of names, and then one of values.
  const auto lines = lines_of(protocol_table);
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    const auto names = words_of(lines[i]);
    const auto name = std::ranges::find(names, "RetransSegs");
    if (name == names.end()) continue;
    return counter_at(lines[i + 1], static_cast<std::size_t>(name - names.begin()));
  }
  return 0;
}

bool is_starved(const CpuUse& use, double seconds, int cores) {
  constexpr double long_wait = 0.5e6;
  const double period = seconds * 1e9;
  const double elsewhere = cores * period - use.running - use.idle;
  return use.waiting > period / 4 && (use.waiting > long_wait * use.turns ||
                                      std::min(use.waiting, elsewhere) > cores * period / 4);
}

}  // namespace mpitwin::emulation

#include "mpitwin/studies/tune/rules_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "mpitwin/base/index.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::tune {
namespace {

using twin::Collective;

int number_in_open_mpi(Collective collective) {
  using enum Collective;
  const std::map<Collective, int> numbers{{allgather, 0}, {allreduce, 2},       {alltoall, 3},
                                          {barrier, 6},   {broadcast, 7},       {gather, 9},
                                          {reduce, 11},   {reduce_scatter, 12}, {scatter, 15}};
  return numbers.at(collective);
}

/// Unlike its defaults, Open MPI's rules go by the blocks of all ranks together.
Bytes blocks_counted(const twin::Departure& rule) {
  const bool has_blocks =
      rule.collective >= Collective::allgather && rule.collective != Collective::reduce_scatter;
  return has_blocks ? at(rule.ranks) : 1;
}

/// By the size from which each holds.
using SizeLines = std::map<Bytes, std::string>;
constexpr const char* keeps_default = "0 0 0";

void add_size_lines(const twin::Departure& rule, SizeLines& lines) {
  const twin::Offer* const offer = offer_for(twin::open_mpi, rule.collective, rule.choice);
  lines[rule.first * blocks_counted(rule)] =
      fmt::format("{} {} {} # {}", offer->number, rule.choice.fanout, rule.choice.segment,
                  twin::word_for(rule.choice));
  if (rule.collective != Collective::barrier)
    lines.emplace((rule.last + 1) * blocks_counted(rule), keeps_default);
}

std::string as_shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::string open_mpi_rules_file(std::span<const twin::Departure> rules) {
  // A block holds up to the next one's ranks, and the first also for fewer than its own.
  std::map<Collective, std::map<int, SizeLines>> blocks;
  for (const twin::Departure& rule : rules) {
    for (const int ranks : {1, rule.ranks, rule.ranks + 1})
      blocks[rule.collective][ranks].emplace(0, keeps_default);
    add_size_lines(rule, blocks[rule.collective][rule.ranks]);
  }
  std::string text = fmt::format(
      "# For coll_tuned_dynamic_rules_filename in Open MPI 4.1 and 5.0, by mpitwin tune.\n"
      "# A rule is: from this size in bytes, algorithm (0 is the default), fan-out, segment.\n"
      "# The size of allgather, alltoall, gather and scatter is one block times the ranks.\n"
      "{} # collectives\n",
      blocks.size());
  for (const auto& [collective, by_ranks] : blocks) {
    text += fmt::format("{} # {}\n{} # rank counts\n", number_in_open_mpi(collective),
                        name_of(collective), by_ranks.size());
    for (const auto& [ranks, lines] : by_ranks) {
      text += fmt::format("  {} # ranks\n  {} # rules\n", ranks, lines.size());
      for (const auto& [size, line] : lines) text += fmt::format("    {} {}\n", size, line);
    }
  }
  return text;
}

std::string export_lines(const std::string& library, const std::string& path) {
  if (twin::is_mpich_itself(library))
    return fmt::format("export MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE={}\n",
                       as_shell_word(path));
  return fmt::format(
      "export OMPI_MCA_coll_tuned_use_dynamic_rules=1\n"
      "export OMPI_MCA_coll_tuned_dynamic_rules_filename={}\n",
      as_shell_word(path));
}

}  // namespace mpitwin::tune

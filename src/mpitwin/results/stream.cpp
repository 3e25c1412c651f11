#include "mpitwin/results/stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::results::stream {
namespace {

constexpr std::array<std::string_view, 5> event_marks{
    "@mpitwin phase ", "@mpitwin part ", "@mpitwin refused ", "@mpitwin failed ", "@mpitwin done "};

}  // namespace

std::string encode(Kind kind, std::string_view text) {
  return fmt::format("{}{}\n", event_marks.at(static_cast<std::size_t>(kind)),
                     kind == Kind::part ? std::string(text) : percent_encode(text));
}

Event decode(std::string_view line) {
  // Launchers can be told to put the rank or the time in front of each line.
  const std::string_view event = line.substr(std::min(line.find("@mpitwin "), line.size()));
  for (std::size_t i = 0; i < event_marks.size(); ++i) {
    if (!event.starts_with(event_marks[i])) continue;
    const auto kind = static_cast<Kind>(i);
    const std::string_view text = trim(event.substr(event_marks[i].size()));
    return {kind, kind == Kind::part ? std::string(text) : percent_decode(text)};
  }
  return {Kind::other, std::string(line)};
}

void Assembly::add(Result part) {
  if (!part.provenance.backend.empty()) {
    result_.provenance = std::move(part.provenance);
    result_.scenario = std::move(part.scenario);
  }
  for (Series& series : part.series) {
    const auto [known, is_new] = place_of_series_.emplace(series.key, result_.series.size());
    if (is_new) {
      result_.series.push_back(std::move(series));
      continue;
    }
    if (result_.series[known->second].loop != series.loop) {
      throw InputError(describe(series.key) +
                       " is timed in two different loops; run them as separate scenarios");
    }
    result_.series[known->second].launches.front().merge(series.merged());
    result_.add_note({Note::Kind::warning, series.key.kernel,
                      "the scenario measures some series more than once, and their samples are "
                      "pooled; to keep them apart, run them as separate scenarios"});
  }
  for (Table& table : part.tables) result_.tables.push_back(std::move(table));
  for (Note& note : part.notes) result_.add_note(std::move(note));
}

}  // namespace mpitwin::results::stream

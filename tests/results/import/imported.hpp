#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "mpitwin/results/import/importers.hpp"
#include "support/files.hpp"

namespace mpitwin::importers {

inline results::Key one_way(Bytes bytes, const std::string& metric = "one_way_time") {
  return {.kernel = "ping_pong", .ranks = 2, .bytes = bytes, .metric = metric};
}

inline results::Key completion(const std::string& pattern, int ranks, Bytes bytes) {
  return {"collective", pattern, "", ranks, bytes, "completion_time"};
}

inline results::Key rank_mean(const std::string& pattern, int ranks, Bytes bytes) {
  return {"collective", pattern, "", ranks, bytes, "mean_rank_time"};
}

/// The exact mean of a series in millionths of its unit, to six places; -1 if it is absent.
inline double micros(const results::Result& result, const results::Key& key) {
  const results::Series* const series = result.find(key);
  return series == nullptr ? -1 : std::round(series->merged().mean() * 1e12) / 1e6;
}

inline std::string warnings_of(const results::Result& result) {
  std::string text;
  for (const results::Note& note : result.notes) {
    if (note.kind == results::Note::Kind::warning) text += note.text + '\n';
  }
  return text;
}

inline std::string why_refused(const std::string& text, const Options& options = {}) {
  return test::refusal([&] { import_text(text, "in.txt", options); });
}

}  // namespace mpitwin::importers

#include "mpitwin/analysis/compare/matching.hpp"

namespace mpitwin::compare {
namespace {

results::Key without_level(results::Key key) {
  key.level.clear();
  return key;
}

}  // namespace

Counterparts::Counterparts(const results::Result& measured, const results::Result& other)
    : measured_(by_level(measured)), other_(by_level(other)) {}

Counterparts::ByLevel Counterparts::by_level(const results::Result& result) {
  ByLevel index;
  for (const results::Series& series : result.series) {
    index[without_level(series.key)].emplace(series.key.level, &series);
  }
  return index;
}

const results::Series* Counterparts::of(const results::Key& measured) const {
  const auto others = other_.find(without_level(measured));
  if (others == other_.end()) return nullptr;
  const auto& levels = others->second;
  if (levels.contains(measured.level)) return levels.at(measured.level);
  if (measured.level.empty() && levels.contains("off_node")) return levels.at("off_node");
  const bool is_unambiguous = levels.size() == 1 && measured_.at(others->first).size() == 1;
  return is_unambiguous ? levels.begin()->second : nullptr;
}

}  // namespace mpitwin::compare

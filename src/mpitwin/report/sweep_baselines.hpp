#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "mpitwin/report/sweep_table.hpp"

namespace mpitwin::report {

/// "ranks=8 placement=block"
std::string point_name(const Row& keys, const Row& values);

/// What each point is set against: its like on the unedited platform or, where it has that
/// platform itself, the point with the first values. The table must outlive this.
class Baselines {
 public:
  explicit Baselines(const SweepTable& table);

  /// Null for the baseline itself, and where that failed.
  const SweepRow* of(const SweepRow& row) const;
  /// "on the unedited platform" or "at ranks=4"
  std::string place_of(const SweepRow& baseline, const SweepRow& row) const;
  Row keys_never_unedited() const;

 private:
  Row unedited(Row values) const;
  void add_series(const std::vector<const SweepRow*>& rows);

  const Row& keys_;
  /// For each key; empty where it has no such value.
  Row unedited_;
  Row first_;
  std::set<std::size_t> platform_keys_;
  /// What a series keeps from point to point.
  std::map<const SweepRow*, Row> series_;
  std::map<std::pair<Row, Row>, const SweepRow*> rows_;
};

}  // namespace mpitwin::report

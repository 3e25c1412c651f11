#include "mpitwin/twin/terms/learnt_collectives.hpp"

#include <algorithm>
#include <cmath>

namespace mpitwin::twin {

LearntCollective::Row LearntCollective::row_for(const Demand& demand) const {
  const auto size = static_cast<double>(demand.size(measure));
  const auto above = std::ranges::upper_bound(rows, size, {}, &Row::size);
  if (above == rows.begin()) return *above;
  Row row = above[-1];
  if (above == rows.end() || above->choice != row.choice || row.size == 0) return row;
  const double share = std::log(size / row.size) / std::log(above->size / row.size);
  for (const auto part : {&Stretch::within, &Stretch::between})
    row.correction.*part *= std::pow(above->correction.*part / row.correction.*part, share);
  return row;
}

}  // namespace mpitwin::twin

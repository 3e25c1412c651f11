#include "mpitwin/analysis/diagnose/baseline/scatter.hpp"

#include <algorithm>
#include <cmath>

#include "mpitwin/base/stats/order.hpp"

namespace mpitwin::diagnose {

double scatter(const std::vector<std::vector<double>>& groups) {
  constexpr std::size_t partners_each = 6;
  constexpr double normal_consistency = 2.2219;
  std::vector<double> differences;
  for (const std::vector<double>& group : groups) {
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (std::size_t j = i + 1; j < std::min(i + 1 + partners_each, group.size()); ++j) {
        differences.push_back(std::abs(std::log(group[i] / group[j])));
      }
    }
  }
  return differences.empty() ? 0 : normal_consistency * stats::quantile(differences, 0.25);
}

}  // namespace mpitwin::diagnose

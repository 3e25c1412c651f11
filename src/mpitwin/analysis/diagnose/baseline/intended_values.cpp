#include "mpitwin/analysis/diagnose/baseline/intended_values.hpp"

#include <algorithm>
#include <cmath>

namespace mpitwin::diagnose {
namespace {

double misfit_of(const Design& design, const std::vector<LinkFigure>& links) {
  constexpr double weight_of_the_quick = 1.5;
  double misfit = 0;
  for (const auto& [seconds, hosts, floor] : links) {
    const double excess = seconds / std::max(design.for_hosts(hosts), floor);
    misfit += (excess < 1 ? weight_of_the_quick : 1) *
              std::min(std::abs(std::log(excess)), std::log(design_tolerance));
  }
  return misfit;
}

}  // namespace

Design likeliest_design(const std::vector<LinkFigure>& links) {
  constexpr std::size_t most_trials = 15;
  Design best;
  double least_misfit = HUGE_VAL;
  for (const bool follows_hosts : {false, true}) {
    std::vector<double> implied;
    implied.reserve(links.size());
    for (const auto& [seconds, hosts, floor] : links)
      implied.push_back(follows_hosts ? seconds * hosts : seconds);
    std::ranges::sort(implied);
    const std::size_t trials = std::min(most_trials, implied.size());
    for (std::size_t i = 0; i < trials; ++i) {
      const Design design{implied[i * implied.size() / trials], follows_hosts};
      if (const double misfit = misfit_of(design, links); misfit < least_misfit) {
        best = design;
        least_misfit = misfit;
      }
    }
  }
  return best;
}

}  // namespace mpitwin::diagnose

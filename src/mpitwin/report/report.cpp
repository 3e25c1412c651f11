#include "mpitwin/report/report.hpp"

#include <fmt/core.h>

#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/summary.hpp"

namespace mpitwin::report {

std::string to_html(const Contents& contents) {
  Page page{contents.title};
  if (contents.comparison) add_comparison(page, *contents.comparison);
  for (const auto& [name, result] : contents.results) {
    if (result.is_complete()) continue;
    page.conclude(fmt::format("{} is partial: {}", name, result.failure), Page::Tone::unsure);
  }
  // Faults come first, whichever result has them.
  for (const auto add : {add_pairs, add_breakdown, add_tuning, add_congestion, add_multicast,
                         add_elastic, add_models}) {
    for (const auto& [name, result] : contents.results)
      add(page, result, contents.results.size() > 1 ? fmt::format(" ({})", name) : "");
  }
  std::vector<NamedResult> sources = contents.sources;
  for (const std::string& path : contents.sweeps) {
    const SweepTable sweep = load_sweep(path);
    add_sweep(page, sweep);
    const std::string name = contents.sweeps.size() > 1 ? "The sweep " + path : "The sweep";
    if (sweep.origin) sources.push_back({name, *sweep.origin});
  }
  add_measurements(page, contents.results, contents.comparison ? &*contents.comparison : nullptr);
  for (const auto& [name, result] : contents.results) {
    const std::string basis = results::basis_summary(result);
    if (!basis.empty()) page.conclude(fmt::format("The series of {} have this {}.", name, basis));
  }
  if (!contents.platform.empty()) add_platform(page, contents.platform);
  for (const auto& [name, result] : contents.results) {
    if (contents.platform.empty()) break;
    add_link_loads(page, result, contents.platform,
                   contents.results.size() > 1 ? fmt::format(" ({})", name) : "");
  }
  add_provenance(page, contents, sources);
  return to_html(page);
}

}  // namespace mpitwin::report

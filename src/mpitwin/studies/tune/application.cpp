#include "mpitwin/studies/tune/application.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/results/tuning_rows.hpp"
#include "mpitwin/studies/exec/exec.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::tune {

Calls calls_in(const std::vector<trace::CollectiveUse>& uses,
               const std::vector<twin::Collective>& wanted) {
  Calls calls;
  for (const trace::CollectiveUse& use : uses) {
    const bool has_work = use.bytes > 0 || use.collective == twin::Collective::barrier;
    if (use.ranks > 1 && has_work && use.bytes <= limits::message_bytes &&
        std::ranges::count(wanted, use.collective) > 0)
      calls[{use.ranks, use.collective}].push_back(use.bytes);
  }
  for (auto& [call, sizes] : calls) {
    constexpr std::size_t many = 24;
    std::ranges::sort(sizes);
    if (sizes.size() <= many) continue;
    const auto are_near = [](Bytes a, Bytes b) { return std::bit_width(a) == std::bit_width(b); };
    sizes.erase(std::unique(sizes.begin(), sizes.end() - 1, are_near), sizes.end() - 1);
  }
  return calls;
}

results::Note predicted_gain(const Request& request, twin::Twin twin, topology::Topology platform,
                             const std::vector<twin::Departure>& rules) {
  const auto replay = [&] {
    write_twin(twin, platform);
    const process::MemoryFile file(topology::to_simgrid_xml(platform));
    scenario::Scenario job = request.job;
    job.platform = file.path();
    job.ranks = 0;
    results::Result result = exec::run({.trace = request.trace}, job, {});
    if (!result.is_complete()) throw RunError(result.failure);
    return result;
  };
  try {
    const results::Result before = replay();
    twin.departures = rules;
    const results::Result after = rules.empty() ? before : replay();
    const double usual = before.series.front().merged().median();
    const double tuned = after.series.front().merged().median();
    const std::string basis = results::basis_summary(after);
    return {
        .kernel = results::tuning_kernel,
        .text = fmt::format("The application's predicted gain is {:.2f} times: its replay takes {} "
                            "with the default, and {} with the rules{}.",
                            tuned > 0 ? usual / tuned : 1, format_seconds(usual),
                            format_seconds(tuned), basis.empty() ? "" : "; " + basis)};
  } catch (const std::runtime_error& error) {  // the rules are good without it
    return {results::Note::Kind::warning, results::tuning_kernel,
            fmt::format("the application's gain is not known, since its replay failed: {}",
                        error.what())};
  }
}

}  // namespace mpitwin::tune

#include "mpitwin/cli/cluster_flags.hpp"

#include <fmt/core.h>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::cli {
namespace {

/// "4", "4:1" or "3:2".
double oversubscription_in(const std::string& text) {
  constexpr double most = 1e6;
  const std::vector<std::string_view> sides = split(text, ':');
  const double below = parse_number(sides.front()).value_or(0);
  const double above = sides.size() == 1 ? 1 : parse_number(sides.back()).value_or(0);
  if (sides.size() <= 2 && above > 0 && below >= above && below <= most * above)
    return below / above;
  throw InputError(fmt::format(
      "--oversubscription cannot be '{}'; give what a switch's hosts can send over what its uplink "
      "carries, from 1 on, such as 4 or 3:2",
      text));
}

}  // namespace

void ClusterArguments::add_to(Command& command) {
  command.optional("--cores", cores, "Of a host (default: as stated or measured, else one a rank)")
      .optional("--oversubscription", oversubscription,
                "Of the uplinks that nothing measured, such as 4 or 3:2");
}

calibrate::Options ClusterArguments::options() const {
  if (cores && (*cores < 1 || *cores > limits::ranks))
    throw InputError(fmt::format("--cores must be from 1 to {}", limits::ranks));
  calibrate::Options chosen{.cores = cores};
  if (!oversubscription.empty()) chosen.oversubscription = oversubscription_in(oversubscription);
  return chosen;
}

}  // namespace mpitwin::cli

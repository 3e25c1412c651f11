#include "mpitwin/kernels/collective/forcing.hpp"

#include <fmt/core.h>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/simulator_properties.hpp"
#include "mpitwin/comm/spawn.hpp"

namespace mpitwin::kernels::collective {

void allow_forcing() {}

ForcedAlgorithm::ForcedAlgorithm(const comm::Team& world, const Job& /*job*/,
                                 twin::Collective collective, const std::string& name)
    : world_(world.comm()) {
  const std::string own = fmt::format("{}{}", simulator_properties::own, name_of(collective));
  if (!comm::platform_property(own.c_str())) {
    throw InputError(fmt::format(
        "'algorithm' cannot be forced where SMPI's own {} runs: under stock smpirun, or with an "
        "option such as smpi/coll-selector",
        name_of(collective)));
  }
  if (world.leads()) {
    comm::set_platform_property(simulator_properties::forced,
                                fmt::format("{}+{}", name_of(collective), name));
  }
  world.barrier();
}

// Each rank has made its last call by now, since the times have been gathered.
ForcedAlgorithm::~ForcedAlgorithm() {
  if (comm::rank_in(world_) == 0) comm::set_platform_property(simulator_properties::forced, "");
}

}  // namespace mpitwin::kernels::collective

#include <simgrid/forward.h>
#include <simgrid/version.h>

#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Host.hpp>

#include "mpitwin/backends/sim/seam/requests.hpp"
#include "mpitwin/backends/sim/seam/smpi_internals.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"

namespace mpitwin::simulator::seam {
namespace {

/// Until smpi_main points it at the first job's, it stands for the calling rank's own world.
MPI_Comm const own_world = MPI_COMM_WORLD;

}  // namespace

void start_second_job(const std::vector<std::string>& hosts, const std::string& module,
                      const char* function, const std::string& text) {
  void* const library = dlopen(module.c_str(), RTLD_NOW);
  if (library == nullptr) throw RunError(dlerror());
  const auto run = reinterpret_cast<void (*)(MPI_Comm, const char*)>(dlsym(library, function));
  const std::function<void()> rank = [run, text] {
    PMPI_Init(nullptr, nullptr);
    MPI_Comm world = MPI_COMM_NULL;
    MPI_Comm_create(MPI_COMM_WORLD, own_world->group(), &world);
    run(world, text.c_str());
  };
  const auto places =
      transformed(hosts, [](const std::string& name) { return simgrid::s4u::Host::by_name(name); });
  constexpr const char* job = "neighbour";
#if SIMGRID_VERSION < 33500
  SMPI_app_instance_register(job, nullptr, count_of(hosts));
  for (std::size_t i = 0; i < places.size(); ++i) {
    const simgrid::s4u::ActorPtr actor = simgrid::s4u::Actor::init(job, places[i]);
    actor->set_property("instance_id", job);
    actor->set_property("rank", std::to_string(i));
    actor->start(rank);
  }
#else
  SMPI_app_instance_start(job, rank, places);
#endif
}

}  // namespace mpitwin::simulator::seam

#include "mpitwin/comm/spawn.hpp"

#include <array>
#include <cstdlib>
#include <thread>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"

namespace mpitwin::comm {
namespace {

bool is_open_mpi() { return library_version().starts_with("Open MPI"); }
bool is_open_mpi_4() { return library_version().starts_with("Open MPI v4"); }

/// Across hosts its daemons crash, and on one host its processes may find no way to each other.
bool is_early_open_mpi_5() {
  constexpr std::string_view series = "Open MPI v5.0.";
  constexpr int last_broken = 7;
  const std::string version = library_version();
  if (!version.starts_with(series)) return false;
  const std::string rest = version.substr(series.size());
  return parse_integer(rest.substr(0, rest.find_first_not_of("0123456789"))) <= last_broken;
}

/// Every spawn needs a port, and a library built without dynamic processes cannot open one.
bool can_open_port() {
  const ErrorsReturned before_mpi_4(MPI_COMM_WORLD);
  const ErrorsReturned since_mpi_4(MPI_COMM_SELF);
  std::array<char, MPI_MAX_PORT_NAME> port{};
  if (MPI_Open_port(MPI_INFO_NULL, port.data()) != MPI_SUCCESS) return false;
  MPI_Close_port(port.data());
  return true;
}

bool may_oversubscribe() {
  const std::string flag = lower_case(environment_value("OMPI_MCA_rmaps_base_oversubscribe"));
  const std::string policy = lower_case(environment_value("OMPI_MCA_rmaps_base_mapping_policy"));
  return (!flag.empty() && flag != "0" && flag != "false") ||
         (policy.find("oversub") != policy.npos && policy.find("nooversub") == policy.npos);
}

/// 0 if the launcher does not say.
int universe_size() {
  int* size = nullptr;
  int known = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, static_cast<void*>(&size), &known);
  return known != 0 ? *size : 0;
}

std::optional<int> launcher_slots() {
  // Later versions do not tell their ranks whether they may oversubscribe.
  if (!is_open_mpi_4() || may_oversubscribe()) return std::nullopt;
  // An oversubscribed launch shows that it is allowed, wherever that was configured.
  if (universe_size() < size_of(MPI_COMM_WORLD)) return std::nullopt;
  return universe_size();
}

/// Whether Open MPI 4 launched on this host alone, and has no more slots than it has CPUs.
bool has_only_this_host() {
  return environment_value("OMPI_MCA_orte_num_nodes") == "1" &&
         at(universe_size()) <= std::thread::hardware_concurrency();
}

MPI_Info spawn_info(const SpawnBatch& batch) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  if (!batch.host.empty()) MPI_Info_set(info, "host", batch.host.c_str());
  // Open MPI ends the job if it finds no free slot, and a process that has just left still holds
  // its own. So slots are counted by the caller, and the mapper is told not to.
  if (is_open_mpi()) MPI_Info_set(info, "map_by", "slot:OVERSUBSCRIBE");
  // Without this, MPI_Finalize waits for all processes of the same call.
  if (is_open_mpi_4()) MPI_Info_set(info, "env", "OMPI_MCA_async_mpi_finalize=1");
  return info;
}

OwnedComm merge_and_disconnect(MPI_Comm bridge, bool comes_last) {
  MPI_Comm merged = MPI_COMM_NULL;
  check(MPI_Intercomm_merge(bridge, comes_last ? 1 : 0, &merged), "MPI_Intercomm_merge");
  MPI_Comm_disconnect(&bridge);
  return OwnedComm(merged);
}

MPI_Comm parent_bridge() {
  MPI_Comm parents = MPI_COMM_NULL;
  MPI_Comm_get_parent(&parents);
  return parents;
}

}  // namespace

SpawnSupport spawn_support() {
  if (was_started_by_srun()) {
    return {.obstacle = "ranks that srun started cannot spawn; use mpirun in the allocation"};
  }
  if (is_early_open_mpi_5()) return {.obstacle = "spawns crash or hang in Open MPI 5.0.0 to 5.0.7"};
  if (!can_open_port()) return {.obstacle = "this MPI library was built without MPI_Comm_spawn"};
  return {.slots = launcher_slots()};
}

std::vector<SpawnBatch> spawn_batches(const std::vector<std::string>& hosts) {
  // Only Open MPI 4 lets the processes of one call exit singly, and there a call must keep to one
  // host: a daemon forgets a call when its own share has exited, and cannot connect to the rest.
  const bool can_share = is_open_mpi_4();
  const std::string by_default =
      can_share && hosts.size() > 1 && has_only_this_host() ? host_name() : "";
  std::vector<SpawnBatch> batches;
  for (const std::string& named : hosts) {
    const std::string& host = named.empty() ? by_default : named;
    const bool shares =
        can_share && !host.empty() && !batches.empty() && batches.back().host == host;
    if (!shares) batches.push_back({host});
    ++batches.back().count;
  }
  return batches;
}

OwnedComm spawn(const std::vector<std::string>& command, const SpawnBatch& batch,
                MPI_Comm parents) {
  std::vector<std::string> texts = command;
  std::vector<char*> words = as_argv(texts);

  const ErrorsReturned errors(parents);
  MPI_Info info = spawn_info(batch);
  MPI_Comm children = MPI_COMM_NULL;
  const int code = MPI_Comm_spawn(words.front(), words.data() + 1, batch.count, info, 0, parents,
                                  &children, MPI_ERRCODES_IGNORE);
  MPI_Info_free(&info);
  check(code, "MPI_Comm_spawn");
  errors.restore_on(children);
  return OwnedComm(children);
}

OwnedComm merge_with_children(OwnedComm children) {
  return merge_and_disconnect(children.release(), false);
}

bool was_spawned() { return parent_bridge() != MPI_COMM_NULL; }

OwnedComm merge_with_parents() {
  // If Open MPI 4's launcher sees a process exit before PMIx has seen its socket close, it stops
  // watching that descriptor's number, and a later spawn that is given the number hangs.
  if (is_open_mpi_4()) std::atexit([] { pause(0.05); });
  return merge_and_disconnect(parent_bridge(), true);
}

void wait_parked(MPI_Request& request, MPI_Status& status) {
  while (true) {
    int done = 0;
    MPI_Test(&request, &done, &status);
    if (done != 0) return;
    pause(0.5e-3);
  }
}

std::optional<std::string> platform_property(const char* /*name*/) { return std::nullopt; }

}  // namespace mpitwin::comm

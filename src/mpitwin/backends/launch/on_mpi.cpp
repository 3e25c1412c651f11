#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "mpitwin/backends/emu/network.hpp"
#include "mpitwin/backends/emu/protocol.hpp"
#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::launch {
namespace {

std::string this_machine() {
  utsname machine{};
  uname(&machine);
  return machine.nodename;
}

/// Open MPI places ranks in order only on hosts that go by their own names.
std::vector<std::string> by_own_names(const std::vector<std::string>& hosts) {
  return transformed(hosts, [own = this_machine()](const std::string& host) {
    return host == "localhost" || host == "127.0.0.1" ? own : host;
  });
}

/// Ranks that outnumber the CPUs must be free to move to an idle one.
bool crowds_this_machine(const Layout& layout, const MpiLauncher& launcher) {
  if (launcher.dialect == MpiLauncher::Dialect::srun) return false;
  return (layout.hosts.empty() ? layout.ranks : std::ranges::count(layout.hosts, this_machine())) >
         sysconf(_SC_NPROCESSORS_ONLN);
}

/// Launchers bind to the machine's first cores, whatever `taskset` has left to this process.
bool is_confined_here(const Layout& layout, const MpiLauncher& launcher) {
  return layout.hosts.empty() && launcher.dialect != MpiLauncher::Dialect::srun &&
         emulation::usable_cores() < sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace

kernels::RollCall roll_call_for(const Job& job, const Options& options) {
  kernels::RollCall call{job.ranks, job.hosts};
  if (!call.hosts.empty()) call.hosts.resize(at(job.ranks));
  if (options.backend != Backend::mpi) return call;
  call.hosts = by_own_names(call.hosts);
  for (std::string& host : call.hosts) host.erase(0, host.find('@') + 1);
  call.takes_aliases = find_mpi_launcher(options).dialect != MpiLauncher::Dialect::other;
  return call;
}

Outcome run_on_mpi(const Job& job, const Options& options, const process::Watch& watch) {
  const MpiLauncher launcher = find_mpi_launcher(options);
  Layout layout{job.ranks, by_own_names(job.hosts)};
  const process::MemoryFile hosts(hostfile_text(launcher, layout.hosts));
  layout.hostfile = hosts.path();
  layout.binds =
      job.binds && !crowds_this_machine(layout, launcher) && !is_confined_here(layout, launcher);
  const process::Command command = mpi_command(launcher, layout, job.program);

  const auto annotate = [launcher](results::Result& launch) {
    std::vector<std::string> words = launcher.arguments;
    words.insert(words.begin(), launcher.program);
    launch.provenance.settings["launcher"] = join(words, " ");
  };
  return {process::run(command, watch), annotate};
}

}  // namespace mpitwin::launch

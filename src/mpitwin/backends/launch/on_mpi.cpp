#include <sys/utsname.h>

#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::launch {
namespace {

/// Open MPI places ranks in order only on hosts that go by their own names.
std::string hostfile_of(const std::vector<std::string>& hosts) {
  utsname machine{};
  uname(&machine);
  std::string text;
  for (const std::string& host : hosts) {
    text += (host == "localhost" || host == "127.0.0.1" ? machine.nodename : host) + '\n';
  }
  return text;
}

}  // namespace

Outcome run_on_mpi(const Job& job, const Options& options, const process::Watch& watch) {
  const MpiLauncher launcher = find_mpi_launcher(options);
  const process::MemoryFile hosts(hostfile_of(job.hosts));
  const process::Command command =
      mpi_command(launcher, job.ranks, job.hosts.empty() ? "" : hosts.path(), job.program);

  const auto annotate = [launcher, has_hosts = !job.hosts.empty()](results::Result& launch) {
    std::vector<std::string> words = launcher.arguments;
    words.insert(words.begin(), launcher.program);
    launch.provenance.settings["launcher"] = join(words, " ");
    if (has_hosts && launcher.dialect == MpiLauncher::Dialect::other) {
      launch.add_note({results::Note::Kind::warning, "",
                       launcher.program + " chose the hosts, as its options are not known"});
    }
  };
  return {process::run(command, watch), annotate};
}

}  // namespace mpitwin::launch

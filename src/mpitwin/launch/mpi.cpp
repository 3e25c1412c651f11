#include <sys/utsname.h>

#include "mpitwin/base/text.hpp"
#include "mpitwin/launch/job.hpp"
#include "mpitwin/launch/mpi_launcher.hpp"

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

  std::vector<std::string> words = launcher.arguments;
  words.insert(words.begin(), launcher.program);
  Outcome outcome{process::run(command, watch), {{"launcher", join(words, " ")}}};
  if (!job.hosts.empty() && launcher.dialect == MpiLauncher::Dialect::other) {
    outcome.notes.push_back({results::Note::Kind::warning, "",
                             launcher.program + " chose the hosts, as its options are not known"});
  }
  return outcome;
}

}  // namespace mpitwin::launch

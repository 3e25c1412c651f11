#include "mpitwin/base/text.hpp"
#include "mpitwin/launch/job.hpp"
#include "mpitwin/launch/mpi_launcher.hpp"

namespace mpitwin::launch {

Outcome run_on_mpi(const Job& job, const Options& options, const process::Watch& watch) {
  const MpiLauncher launcher = find_mpi_launcher(options);
  const process::MemoryFile hosts(join(job.hosts, "\n") + '\n');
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

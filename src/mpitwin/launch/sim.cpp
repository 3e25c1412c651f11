#include "mpitwin/base/text.hpp"
#include "mpitwin/launch/job.hpp"
#include "mpitwin/launch/programs.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::launch {

Outcome run_on_sim(const Job& job, const process::Watch& watch) {
  const bool rewritten = job.simgrid_file.empty();
  const process::MemoryFile platform(rewritten ? topology::to_simgrid_xml(*job.platform) : "");
  const process::MemoryFile hosts(join(job.hosts, "\n") + '\n');

  std::vector<std::string> words{simulator_program(),
                                 "--platform",
                                 rewritten ? platform.path() : job.simgrid_file,
                                 "--hostfile",
                                 hosts.path(),
                                 "--seed",
                                 std::to_string(job.seed)};
  for (const std::string& setting : job.simulator_settings)
    words.insert(words.end(), {"--cfg", setting});
  if (!job.elapsed_marker.empty()) words.insert(words.end(), {"--elapsed", job.elapsed_marker});
  words.emplace_back("--");
  words.insert(words.end(), job.program.begin(), job.program.end());

  Outcome outcome{.exit = process::run({words}, watch)};
  for (const std::string& remark : job.platform->remarks) {
    outcome.notes.push_back({results::Note::Kind::remark, "", "platform: " + remark});
  }
  return outcome;
}

}  // namespace mpitwin::launch

#include "mpitwin/base/text.hpp"
#include "mpitwin/launch/job.hpp"
#include "mpitwin/launch/programs.hpp"

namespace mpitwin::launch {

Outcome run_on_sim(const Job& job, const process::Watch& watch) {
  const process::MemoryFile hosts(join(job.hosts, "\n") + '\n');

  std::vector<std::string> words{
      simulator_program(),
      "--platform",
      job.rewritten_platform ? job.rewritten_platform->path() : job.platform_file,
      "--hostfile",
      hosts.path(),
      "--seed",
      std::to_string(job.seed)};
  for (const std::string& setting : job.simulator_settings)
    words.insert(words.end(), {"--cfg", setting});
  if (!job.elapsed_marker.empty()) words.insert(words.end(), {"--elapsed", job.elapsed_marker});
  words.emplace_back("--");
  words.insert(words.end(), job.program.begin(), job.program.end());

  const auto annotate = [remarks = job.platform->remarks](results::Result& launch) {
    for (const std::string& remark : remarks) launch.add_note({.text = "platform: " + remark});
  };
  return {process::run({words}, watch), annotate};
}

}  // namespace mpitwin::launch

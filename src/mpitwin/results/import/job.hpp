#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace mpitwin::importers {

/// The job of one run, as far as the lines above it or the file's name tell.
struct Job {
  std::optional<int> ranks;
  std::optional<int> hosts;
  /// The `keywords_of` the benchmark's program, such as " all reduce perf ".
  std::string program;

  auto operator<=>(const Job&) const = default;
};

/// Follows what a job's script prints between runs: "Processes = 2048", or the commands.
class JobScript {
 public:
  /// A line that is no run's title, and its `keywords_of`.
  void read(std::string_view text, const std::string& keywords);
  /// The job of the run that starts here, under a title with these keywords.
  Job start_run(const std::string& title);

 private:
  void read_sizes(const std::string& keywords);

  Job announced_;
  /// Since the last run. Several that differ are a script's listing, and say nothing of one run.
  std::set<Job> commands_;
  /// Holds for runs that repeat the title, too.
  Job command_;
  std::string title_;
};

}  // namespace mpitwin::importers

#include "mpitwin/studies/sweep/execute.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::sweep {
namespace {

constexpr double slurm_patience = 300;

std::vector<std::size_t> take_pending(const std::vector<Point>& points) {
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i].is_done()) continue;
    points[i].forget_failure();
    pending.push_back(i);
  }
  return pending;
}

std::string as_sbatch_pattern(const std::string& path) {
  std::string pattern;
  for (const char c : path) pattern.append(c == '%' ? 2 : 1, c);
  return pattern;
}

/// Slurm refuses an array with an index of this or more.
std::size_t largest_array() {
  constexpr std::int64_t by_default = 1001;
  std::int64_t size =
      parse_integer(launch::slurm::setting("MaxArraySize").value_or("")).value_or(by_default);
  const std::string parameters = launch::slurm::setting("SchedulerParameters").value_or("");
  for (const std::string_view parameter : split(parameters, ',')) {
    const auto assignment = parse_assignment(parameter);
    if (assignment && assignment->first == "max_array_tasks")
      size = std::min(size, parse_integer(assignment->second).value_or(size));
  }
  if (size < 1) throw InputError("--slurm needs job arrays, and this Slurm has MaxArraySize=0");
  return static_cast<std::size_t>(size);
}

/// Task `i` runs point `first + i`.
std::string submit(const ArrayJob& job, std::size_t first, const std::vector<std::size_t>& tasks) {
  const std::string script = job.directory + "/task.sh";
  write_file(
      script,
      fmt::format("#!/bin/sh\nprogram=$1 command=$2\nshift 2\n"
                  "exec \"$program\" \"$command\" --point $(({} + SLURM_ARRAY_TASK_ID)) \"$@\"\n",
                  first));
  std::vector<std::string> words{
      "sbatch", "--parsable", "--job-name=mpitwin-sweep", "--array=" + array_ranges(tasks),
      fmt::format("--output={}/slurm-{}%a.log", as_sbatch_pattern(job.directory),
                  first > 0 ? fmt::format("{}+", first) : "")};
  words.insert(words.end(), job.sbatch_arguments.begin(), job.sbatch_arguments.end());
  words.push_back(script);
  words.insert(words.end(), job.command.begin(), job.command.end());
  const process::Captured answer = process::capture({words}, slurm_patience);
  if (!answer.exit.succeeded())
    throw RunError(fmt::format("sbatch {}: {}", answer.exit.describe(), trim(answer.errors)));
  return std::string(split(answer.output, ';').front());
}

bool is_queued(const std::string& id) {
  const process::Captured queue =
      process::capture({{"squeue", "--noheader", "--format=%i", "--jobs=" + id}}, slurm_patience);
  if (queue.exit.interrupted) throw RunError("interrupted; job " + id + " goes on");
  // A busy controller fails to answer too, and then the job may well be there.
  return queue.exit.succeeded() ? !trim(queue.output).empty()
                                : queue.errors.find("Invalid job id") == std::string::npos;
}

std::string count_done(const std::vector<Point>& points) {
  return fmt::format("{} of {} points done", std::ranges::count_if(points, &Point::is_done),
                     points.size());
}

}  // namespace

void run_here(const std::vector<Point>& points, int jobs, const Progress& on_progress) {
  const std::vector<std::size_t> pending = take_pending(points);
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::vector<std::string> unstored;
  const auto work = [&] {
    for (std::size_t i = next++; i < pending.size() && !process::interrupted(); i = next++) {
      on_progress(
          fmt::format("point {} of {}: {}", i + 1, pending.size(), points[pending[i]].label()));
      try {
        points[pending[i]].run();
      } catch (const std::exception& error) {
        next = pending.size();  // nothing more can be stored
        const std::lock_guard lock(mutex);
        unstored.emplace_back(error.what());
      }
    }
  };
  std::vector<std::future<void>> workers(std::min(at(jobs), pending.size()));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
  if (!unstored.empty()) {
    throw RunError(fmt::format(
        "{}\nStopped with {}; move what was rescued into place, and the same command resumes",
        join(unstored, "\n"), count_done(points)));
  }
  if (process::interrupted())
    throw RunError("interrupted with " + count_done(points) + "; the same command resumes");
}

void run_on_slurm(const std::vector<Point>& points, const ArrayJob& job,
                  const Progress& on_progress) {
  const std::vector<std::size_t> pending = take_pending(points);
  if (pending.empty()) return;
  if (!process::find_on_path("sbatch"))
    throw InputError("--slurm needs sbatch, which is not on PATH");
  const std::size_t size = largest_array();
  std::map<std::size_t, std::vector<std::size_t>> arrays;
  for (const std::size_t point : pending) arrays[point - point % size].push_back(point % size);
  // One after another, since sites that keep arrays small also limit the jobs in the queue.
  for (const auto& [first, tasks] : arrays) {
    const std::string id = submit(job, first, tasks);
    constexpr double longest_wait = 30;
    for (double wait = 0.5; is_queued(id); wait = std::min(1.1 * wait, longest_wait)) {
      on_progress(fmt::format("Slurm job {}: {}", id, count_done(points)));
      std::this_thread::sleep_for(std::chrono::duration<double>(wait));
    }
  }
}

std::string array_ranges(const std::vector<std::size_t>& ascending) {
  std::vector<std::string> ranges;
  for (auto first = ascending.begin(); first != ascending.end();) {
    auto last = first;
    while (last + 1 != ascending.end() && last[1] == *last + 1) ++last;
    ranges.push_back(first == last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  return join(ranges, ",");
}

}  // namespace mpitwin::sweep

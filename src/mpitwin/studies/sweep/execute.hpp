#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/studies/sweep/point.hpp"

/// Both functions run the points that are not done yet.
namespace mpitwin::sweep {

using Progress = std::function<void(const std::string&)>;

/// `jobs` at a time. Throws RunError if interrupted.
void run_here(const std::vector<Point>& points, int jobs, const Progress& on_progress);

struct ArrayJob {
  /// Runs one point, once "--point" and its position follow its first two words.
  std::vector<std::string> command;
  std::vector<std::string> sbatch_arguments;
  /// For the batch script and its logs.
  std::string directory;
};

/// Submits job arrays as large as Slurm allows, and waits for each. Throws RunError if Slurm does
/// not take it.
void run_on_slurm(const std::vector<Point>& points, const ArrayJob& job,
                  const Progress& on_progress);

/// {0, 1, 2, 5} is "0-2,5".
std::string array_ranges(const std::vector<std::size_t>& ascending);

}  // namespace mpitwin::sweep

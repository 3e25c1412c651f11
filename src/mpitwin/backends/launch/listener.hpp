#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/results/stream.hpp"

namespace mpitwin::launch {

/// Puts one launch's result together from what the job prints.
class Listener {
 public:
  explicit Listener(std::function<void(const std::string&)> on_phase)
      : on_phase_(std::move(on_phase)) {}

  void hear(std::string_view line);

  /// The result, with the cause of any failure. Throws InputError if the ranks refused their input.
  results::Result conclude(const process::Exit& exit, int ranks);

 private:
  void keep(std::string_view output);
  std::string failure_of(const process::Exit& exit, int ranks) const;

  std::function<void(const std::string&)> on_phase_;
  results::stream::Assembly parts_;
  std::string phase_ = "start-up";
  std::string refusal_;
  bool done_ = false;
  /// The job's first other lines: a cause comes before the launcher's account of its effects.
  std::vector<std::string> output_;
};

}  // namespace mpitwin::launch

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
  /// `on_heading` is given the result as it is once the ranks have passed their checks.
  explicit Listener(std::function<void(const std::string&)> on_phase,
                    std::function<void(const results::Result&)> on_heading = {})
      : on_phase_(std::move(on_phase)), on_heading_(std::move(on_heading)) {}

  void hear(std::string_view line);

  bool has_heading() const { return !parts_.result().provenance.backend.empty(); }
  /// Whether the ranks said how the job ended. If not, it was ended for them.
  bool has_last_word() const { return done_ || !parts_.result().is_complete(); }

  /// The result, with the cause of any failure. Throws InputError if the ranks refused their input.
  results::Result conclude(const process::Exit& exit);

 private:
  void add_part(const std::string& json);
  void keep(std::string_view output);
  std::string failure_of(const process::Exit& exit) const;

  std::function<void(const std::string&)> on_phase_;
  std::function<void(const results::Result&)> on_heading_;
  results::stream::Reader reader_;
  results::stream::Assembly parts_;
  std::string phase_ = "start-up";
  std::string refusal_;
  bool done_ = false;
  /// The job's first other lines: a cause comes before the launcher's account of its effects.
  std::vector<std::string> output_;
};

}  // namespace mpitwin::launch

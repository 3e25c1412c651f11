#include "mpitwin/backends/launch/listener.hpp"

#include <fmt/core.h>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"

namespace mpitwin::launch {

void Listener::hear(std::string_view line) {
  using Kind = results::stream::Kind;
  const auto event = reader_.decode(line);
  if (!event) return;
  switch (event->kind) {
    case Kind::phase:
      phase_ = event->text;
      on_phase_(phase_);
      break;
    case Kind::part:
      add_part(event->text);
      break;
    case Kind::refused:
      refusal_ = event->text;
      break;
    case Kind::failed:
      parts_.result().failure = event->text;
      break;
    case Kind::done:
      done_ = true;
      break;
    case Kind::other:
      keep(event->text);
  }
}

void Listener::add_part(const std::string& json) {
  results::Result& result = parts_.result();
  const bool had_heading = has_heading();
  try {
    parts_.add(results::from_json(json, "the job's output"));
  } catch (const InputError& error) {
    if (result.is_complete()) result.failure = error.what();
  }
  if (on_heading_ && !had_heading && has_heading()) on_heading_(result);
}

void Listener::keep(std::string_view output) {
  constexpr std::size_t most_lines = 16;
  constexpr std::size_t longest_line = 400;
  const bool is_rule = output.find_first_not_of("-=* \r") == std::string_view::npos;
  if (!is_rule && output_.size() < most_lines)
    output_.emplace_back(trim(output).substr(0, longest_line));
}

std::string Listener::failure_of(const process::Exit& exit) const {
  if (exit.interrupted) return fmt::format("interrupted (in {})", phase_);
  if (has_last_word()) {
    // The simulator may know why a rank has failed.
    std::string cause = parts_.result().failure;
    for (const std::string& line : output_) {
      if (!cause.empty() && line.starts_with("mpitwin-sim: ")) cause += "\n  " + line;
    }
    return cause;
  }
  std::string failure = fmt::format(
      "the job {} (in {})", exit.succeeded() ? "ended without a result" : exit.describe(), phase_);
  if (exit.timed_out)
    failure = fmt::format("hang: no progress within the scenario's 'timeout' (in {})", phase_);
  for (const std::string& line : output_) failure += "\n  " + line;
  return failure;
}

results::Result Listener::conclude(const process::Exit& exit) {
  if (!refusal_.empty()) throw InputError(refusal_);
  results::Result& result = parts_.result();
  result.failure = failure_of(exit);
  if (result.is_complete() && !exit.succeeded() && !exit.stopped)
    result.add_note(
        {.text = "the MPI library hung or failed in shutting down, after the last result"});
  return std::move(result);
}

}  // namespace mpitwin::launch

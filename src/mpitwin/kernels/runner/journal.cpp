#include "mpitwin/kernels/runner/journal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/safekeeping.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/results/json.hpp"

namespace mpitwin::runner {

using Event = results::stream::Kind;

void Journal::emit(Event kind, std::string_view text) {
  fmt::print("{}", writer_.encode(kind, text));
  std::fflush(stdout);
}

void Journal::open(const std::string& destination) {
  streams_ = destination == results::stream::destination;
  writer_ = results::stream::Writer(getpid(), comm::capabilities().simulated ? 1 : 2);
  if (streams_) return;
  require_writable(destination);
  path_ = destination;
  partial_path_ = results::partial_path(destination);
}

void Journal::close() {
  if (streams_) emit(Event::done, "");
  if (!writes_file()) return;
  parts_.result().failure.clear();
  const std::string path = std::exchange(path_, {});  // `fail` need not save it again
  write_or_rescue(path, results::to_json(parts_.result()) + '\n');
  if (has_saved_partial_ && partial_path_ != path) std::remove(partial_path_.c_str());
}

void Journal::phase(const std::string& what) {
  heartbeat();
  const std::lock_guard lock(mutex_);
  phase_ = what;
  if (streams_) emit(Event::phase, phase_);
}

void Journal::repeat_phase() {
  const std::lock_guard lock(mutex_);
  if (streams_) emit(Event::phase, phase_);
}

void Journal::add(results::Table table) {
  results::Result part;
  part.tables.push_back(std::move(table));  // a list initialiser would copy a large matrix
  add(std::move(part));
}

void Journal::add(results::Result part) {
  heartbeat();
  const std::lock_guard lock(mutex_);
  if (streams_) emit(Event::part, results::to_json(part));
  if (!writes_file()) return;
  parts_.add(std::move(part));

  // A crash gives no chance to save, so save ahead, in at most a tenth of the run's time.
  const auto began = std::chrono::steady_clock::now();
  if (began < next_save_ || parts_.result().series.empty()) return;
  parts_.result().failure = "the run ended early, after " + phase_;
  try {
    results::save(parts_.result(), partial_path_);
    has_saved_partial_ = true;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the last save finds a place
  }
  next_save_ = began + 10 * (std::chrono::steady_clock::now() - began);
}

void Journal::refuse(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (streams_) {
    emit(Event::refused, reason);
  } else {
    fmt::print(stderr, "mpitwin: {}\n", reason);
  }
  comm::abort_job(exit_bad_input);
}

void Journal::fail(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  const std::string failure =
      streams_ || writes_file() ? fmt::format("{} (in {})", cause, phase_) : cause;
  std::string saved;
  if (writes_file() && !parts_.result().series.empty()) {
    parts_.result().failure = failure;
    try {
      write_or_rescue(partial_path_, results::to_json(parts_.result()) + '\n');
      saved = "\nThe finished series are in " + partial_path_;
    } catch (const RunError& error) {
      saved = fmt::format("\n{}", error.what());
    }
  }
  if (streams_) {
    emit(Event::failed, failure);
  } else {
    fmt::print(stderr, "mpitwin: {}{}\n", failure, saved);
  }
  comm::abort_job(exit_run_failed);
}

}  // namespace mpitwin::runner

#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "mpitwin/kernels/harness/context.hpp"
#include "mpitwin/results/stream.hpp"

namespace mpitwin::runner {

/// Keeps findings as they come, so that a failure loses none: in the stream to the launching
/// command, or in a partial result file. Only rank 0 opens its journal. Thread-safe.
class Journal final : public harness::Recorder {
 public:
  /// `destination` is a path, or results::stream::destination.
  void open(const std::string& destination);
  /// The run is complete.
  void close();

  void phase(const std::string& what) override;
  void heartbeat() override { beats_.store(beats() + 1, std::memory_order_relaxed); }
  void add(results::Series series) override { add({.series = {std::move(series)}}); }
  void add(results::Table table) override;
  void add(results::Note note) override { add({.notes = {std::move(note)}}); }
  void add(results::Result part);

  /// Changes whenever the run advances.
  std::uint64_t beats() const { return beats_.load(std::memory_order_relaxed); }
  /// Tells the launching command that this rank is still there.
  void repeat_phase();

  /// These end the job, with status 2 and 3.
  [[noreturn]] void refuse(const std::string& reason);
  [[noreturn]] void fail(const std::string& cause);

 private:
  void emit(results::stream::Kind kind, std::string_view text);
  bool writes_file() const { return !path_.empty(); }

  std::mutex mutex_;
  std::atomic<std::uint64_t> beats_ = 0;
  std::string phase_ = "start-up";
  bool streams_ = false;
  results::stream::Writer writer_;
  std::string path_;
  std::string partial_path_;
  results::stream::Assembly parts_;
  bool has_saved_partial_ = false;
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace mpitwin::runner

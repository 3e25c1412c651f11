#pragma once

#include <map>
#include <string>
#include <string_view>

#include "mpitwin/results/result.hpp"

/// How rank 0 reports to the command that launched it: as lines on standard output, which every
/// launcher forwards. So a run needs no shared file system and leaves no temporary file, and what
/// was finished before a crash has already arrived.
namespace mpitwin::results::stream {

/// In place of the rank program's RESULT, this asks for the stream.
inline constexpr std::string_view destination = "-";
/// In place of its SCENARIO, this precedes the scenario itself, percent-encoded.
inline constexpr std::string_view inline_scenario = "toml:";

enum class Kind {
  /// What is being measured; repeated as a heartbeat.
  phase,
  /// A result in JSON, which holds only what is new.
  part,
  /// The input is at fault, and why.
  refused,
  failed,
  done,
  /// Not an event: some other output of the job.
  other
};

struct Event {
  Kind kind = Kind::other;
  std::string text;
};

/// One line, with its end.
std::string encode(Kind kind, std::string_view text);
Event decode(std::string_view line);

/// Puts the parts of one launch together.
class Assembly {
 public:
  /// Samples under a key that it has already are pooled.
  void add(Result part);
  /// What has arrived so far. Leave its series as they are while parts may still come.
  Result& result() { return result_; }
  const Result& result() const { return result_; }

 private:
  Result result_;
  std::map<Key, std::size_t> place_of_series_;
};

}  // namespace mpitwin::results::stream

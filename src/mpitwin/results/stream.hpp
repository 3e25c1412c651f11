#pragma once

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

/// Adds a part of the same launch to `launch`. Samples under a key that it has already are pooled.
void add_part(Result& launch, Result part);

}  // namespace mpitwin::results::stream

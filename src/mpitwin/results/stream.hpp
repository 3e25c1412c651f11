#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mpitwin/results/result.hpp"

/// How rank 0 reports to the command that launched it: on standard output, which every launcher
/// forwards. So a run leaves no temporary file, and what was finished before a crash has arrived.
///
/// Launchers cut that output into pieces anywhere, tag each piece, and put other ranks' output
/// between them. So an event goes as short, numbered, checksummed lines, each twice in a row:
/// pieces are several lines long, and a cut spoils one copy at most.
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

class Writer {
 public:
  /// `identity` tells writers apart where ranks never met, and each takes itself for rank 0.
  /// Without a launcher in between, one copy of each line will do.
  explicit Writer(int identity = 0, int copies = 2) : identity_(identity), copies_(copies) {}

  /// Whole lines, with their ends.
  std::string encode(Kind kind, std::string_view text);

 private:
  int identity_;
  int copies_;
  std::int64_t next_ = 0;
};

/// Follows the first writer that it hears.
class Reader {
 public:
  /// The event that `line` completes. Lines that are lost in both copies give a `failed` one.
  std::optional<Event> decode(std::string_view line);

 private:
  std::string identity_;
  std::int64_t next_ = 0;
  std::string text_;
  bool has_gap_ = false;
};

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

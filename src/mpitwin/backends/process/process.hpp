#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Child processes, from argument vectors and never from shell strings.
namespace mpitwin::process {

struct Command {
  /// The program, looked up on PATH unless it has a slash, and its arguments.
  std::vector<std::string> arguments;
  /// Set on top of this process's environment.
  std::map<std::string, std::string> environment;
  /// Its standard input.
  std::string input;
};

struct Watch {
  /// Called with each line, without its end, as it arrives.
  std::function<void(std::string_view)> on_output = [](std::string_view) {};
  std::function<void(std::string_view)> on_error = [](std::string_view) {};
  /// The child is stopped after this many seconds without a line; 0 means never.
  double silence_limit = 0;
  /// Asked after each line, and ten times a second.
  std::function<bool()> wants_stop = [] { return false; };
};

struct Exit {
  /// The exit code, or 128 plus the signal that ended it.
  int status = 0;
  /// That signal, or 0.
  int signal = 0;
  bool timed_out = false;
  /// This process got SIGINT, SIGTERM or SIGHUP, and stopped the child.
  bool interrupted = false;
  /// Its watch wanted it stopped.
  bool stopped = false;

  bool succeeded() const { return status == 0 && !timed_out && !interrupted && !stopped; }
  /// "exited with status 1", "was killed by signal 11 (Segmentation fault)", and so on.
  std::string describe() const;
};

/// Runs `command` to its end. Neither it nor its process group outlives the call, and it is sent
/// SIGTERM if this process is killed. Throws RunError if it cannot be started. Thread-safe.
Exit run(const Command& command, const Watch& watch);

struct Captured {
  Exit exit;
  std::string output;
  std::string errors;
};
Captured capture(const Command& command, double silence_limit = 0);

/// While one exists, as during `run`, SIGINT, SIGTERM and SIGHUP only stop children and are noted.
class InterruptTrap {
 public:
  InterruptTrap();
  InterruptTrap(const InterruptTrap&) = delete;
  InterruptTrap& operator=(const InterruptTrap&) = delete;
  ~InterruptTrap();
};

/// Whether a trap has seen an interrupt; loops over launches stop when it has.
bool interrupted();

std::optional<std::string> find_on_path(const std::string& program);
/// A program installed beside the running one, if it is there.
std::optional<std::string> find_sibling(const std::string& program);

/// A file in memory, which children open by `path()` and which even `kill -9` does not leave
/// behind.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  std::string path() const;

 private:
  int descriptor_;
};

}  // namespace mpitwin::process

#include "mpitwin/backends/process/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "mpitwin/backends/process/child.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"

namespace mpitwin::process {
namespace {

using Seconds = std::chrono::duration<double>;
using SteadyClock = std::chrono::steady_clock;

/// How long a launcher gets to end its ranks before it is killed.
constexpr Seconds grace_period{5};

std::atomic<bool> interrupt_seen{false};

constexpr std::array trapped_signals{SIGINT, SIGTERM, SIGHUP};
std::array<void (*)(int), trapped_signals.size()> usual_handlers{};
std::mutex trap_mutex;
int traps = 0;

/// Cuts what a pipe delivers into lines.
class LineReader {
 public:
  LineReader(int descriptor, const std::function<void(std::string_view)>& on_line)
      : descriptor_(descriptor), on_line_(on_line) {}

  pollfd request() const { return {descriptor_, POLLIN, 0}; }
  bool is_open() const { return descriptor_ >= 0; }

  void read_some() {
    std::array<char, 1 << 16> block{};
    const ssize_t length = read(descriptor_, block.data(), block.size());
    if (length < 0 && errno == EINTR) return;
    if (length <= 0) return finish();
    std::string_view fresh(block.data(), static_cast<std::size_t>(length));
    for (auto end = fresh.find('\n'); end != fresh.npos; end = fresh.find('\n')) {
      on_line_(pending_.append(fresh.substr(0, end)));
      pending_.clear();
      fresh.remove_prefix(end + 1);
    }
    pending_ += fresh;
  }

  void finish() {
    if (!pending_.empty()) on_line_(pending_);
    pending_.clear();
    descriptor_ = -1;
  }

 private:
  int descriptor_;
  const std::function<void(std::string_view)>& on_line_;
  std::string pending_;
};

/// Whether anything arrived, or closed, within `milliseconds`.
bool read_available(std::array<LineReader, 2>& readers, int milliseconds) {
  std::array requests{readers[0].request(), readers[1].request()};
  if (poll(requests.data(), requests.size(), milliseconds) <= 0) return false;
  for (std::size_t i = 0; i < readers.size(); ++i) {
    if (requests[i].revents != 0) readers[i].read_some();
  }
  return true;
}

bool is_executable(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

InterruptTrap::InterruptTrap() {
  const std::lock_guard lock(trap_mutex);
  if (traps++ > 0) return;
  for (std::size_t i = 0; i < trapped_signals.size(); ++i) {
    usual_handlers[i] = std::signal(trapped_signals[i], [](int) { interrupt_seen = true; });
    if (usual_handlers[i] == SIG_IGN && trapped_signals[i] == SIGHUP)
      std::signal(SIGHUP, SIG_IGN);  // nohup
  }
}

InterruptTrap::~InterruptTrap() {
  const std::lock_guard lock(trap_mutex);
  if (--traps > 0) return;
  for (std::size_t i = 0; i < trapped_signals.size(); ++i)
    std::signal(trapped_signals[i], usual_handlers[i]);
}

std::string Exit::describe() const {
  if (interrupted) return "was interrupted";
  if (timed_out) return "went silent and was stopped";
  if (stopped) return "was stopped";
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", status);
}

Exit run(const Command& command, const Watch& watch) {
  const InterruptTrap trap;
  const MemoryFile pulses("");
  Command with_pulse = command;
  with_pulse.environment[pulse_variable] = pulses.path();
  Child child(with_pulse);
  std::array readers{LineReader(child.output(), watch.on_output),
                     LineReader(child.errors(), watch.on_error)};

  Exit exit;
  auto last_heard = SteadyClock::now();
  std::uintmax_t pulses_seen = 0;
  std::optional<SteadyClock::time_point> asked_to_stop;
  while (!child.has_ended()) {
    const bool listening = readers[0].is_open() || readers[1].is_open();
    const bool has_spoken = read_available(readers, listening ? 100 : 1);
    const std::uintmax_t pulses_now =
        has_spoken ? pulses_seen : std::filesystem::file_size(pulses.path());
    if (has_spoken || pulses_now > pulses_seen) last_heard = SteadyClock::now();
    pulses_seen = pulses_now;
    const auto now = SteadyClock::now();
    if (asked_to_stop) {
      if (now - *asked_to_stop > grace_period) child.signal(SIGKILL);
      continue;
    }
    exit.timed_out = watch.silence_limit > 0 && now - last_heard > Seconds(watch.silence_limit);
    exit.stopped = watch.wants_stop();
    if (exit.timed_out || exit.stopped || interrupted()) {
      child.signal(SIGTERM);
      asked_to_stop = now;
    }
  }

  const int status = child.reap();
  while (read_available(readers, 0)) {
  }
  for (LineReader& reader : readers) reader.finish();
  exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  exit.status = exit.signal != 0 ? 128 + exit.signal : WEXITSTATUS(status);
  exit.interrupted = interrupted();
  return exit;
}

Captured capture(const Command& command, double silence_limit) {
  Captured captured;
  captured.exit =
      run(command,
          {[&](std::string_view line) { captured.output.append(line) += '\n'; },
           [&](std::string_view line) { captured.errors.append(line) += '\n'; }, silence_limit});
  return captured;
}

bool interrupted() { return interrupt_seen; }

std::optional<std::string> find_on_path(const std::string& program) {
  if (program.find('/') != std::string::npos) {
    return is_executable(program) ? std::optional(program) : std::nullopt;
  }
  const char* const path = std::getenv("PATH");
  for (const std::string_view directory : split(path != nullptr ? path : "/usr/bin:/bin", ':')) {
    const auto candidate = std::filesystem::path(directory) / program;
    if (is_executable(candidate)) return candidate;
  }
  return std::nullopt;
}

std::optional<std::string> find_sibling(const std::string& program) {
  const auto path = std::filesystem::path(own_program()).parent_path() / program;
  return std::filesystem::exists(path) ? std::optional<std::string>(path) : std::nullopt;
}

MemoryFile::MemoryFile(std::string_view content)
    : descriptor_(memfd_create("mpitwin", MFD_CLOEXEC)) {
  if (write(descriptor_, content.data(), content.size()) != std::ssize(content)) {
    const int error = errno;
    close(descriptor_);
    throw RunError(fmt::format("cannot keep a file in memory: {}", std::strerror(error)));
  }
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
}

}  // namespace mpitwin::process

#include "mpitwin/backends/process/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::process {
namespace {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

/// Launchers put each rank in a process group of its own, so a group kill would miss them.
void kill_session(pid_t session) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid =
        static_cast<pid_t>(parse_integer(entry.path().filename().string()).value_or(0));
    if (pid > 0 && getsid(pid) == session) kill(pid, SIGKILL);
  }
}

}  // namespace

Child::Child(const Command& command) {
  const std::string& name = command.arguments.at(0);
  const auto program = find_on_path(name);
  if (!program) throw RunError(fmt::format("cannot run '{}': no such program", name));
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = environment_with(command.environment);
  const std::vector<char*> argv = as_argv(arguments);
  const std::vector<char*> envp = as_argv(environment);
  const MemoryFile input(command.input);
  const int input_descriptor = open(input.path().c_str(), O_RDONLY | O_CLOEXEC);

  std::array output{-1, -1};
  std::array errors{-1, -1};
  const pid_t parent = getpid();
  // Not posix_spawn, which cannot ask for a signal when the parent dies.
  if (pipe2(output.data(), O_CLOEXEC) == 0 && pipe2(errors.data(), O_CLOEXEC) == 0) pid_ = fork();
  if (pid_ == 0) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(input_descriptor, STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    dup2(errors[1], STDERR_FILENO);
    if (getppid() == parent) execve(program->c_str(), argv.data(), envp.data());
    std::perror(argv[0]);
    _exit(127);
  }
  const int error = errno;
  for (const int descriptor : {input_descriptor, output[1], errors[1]}) close(descriptor);
  if (pid_ < 0) {
    for (const int descriptor : {output[0], errors[0]}) close(descriptor);
    throw RunError(fmt::format("cannot run '{}': {}", name, std::strerror(error)));
  }
  output_ = output[0];
  errors_ = errors[0];
}

Child::~Child() {
  if (pid_ > 0) reap();
  close(output_);
  close(errors_);
}

bool Child::has_ended() const {
  // Left unreaped, the child keeps its id from being given to another process.
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

void Child::signal(int number) const { kill(pid_, number); }

int Child::reap() {
  signal(SIGKILL);
  kill_session(pid_);
  int status = 0;
  waitpid(std::exchange(pid_, -1), &status, 0);
  return status;
}

}  // namespace mpitwin::process

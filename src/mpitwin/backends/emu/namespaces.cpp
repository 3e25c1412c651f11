#include "mpitwin/backends/emu/namespaces.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "mpitwin/backends/emu/wiring.hpp"
#include "mpitwin/base/error.hpp"

namespace mpitwin::emulation {
namespace {

constexpr std::array node_namespaces{"net", "uts"};

constexpr std::string_view how_to_enable = R"(
The emulated cluster needs unprivileged user namespaces. An administrator enables them with
  sysctl user.max_user_namespaces=10000 user.max_net_namespaces=10000
  sysctl kernel.unprivileged_userns_clone=1                 (Debian)
  sysctl kernel.apparmor_restrict_unprivileged_userns=0     (Ubuntu 24.04 and later)
A Docker container needs --security-opt seccomp=unconfined --security-opt apparmor=unconfined
--security-opt systempaths=unconfined.)";

void must(bool succeeded, std::string_view what) {
  if (!succeeded) throw RunError(fmt::format("cannot {}: {}", what, std::strerror(errno)));
}

/// For the steps at which a system that forbids user namespaces says so.
void needing_permission(const std::function<void()>& steps) {
  try {
    steps();
  } catch (const RunError& error) {
    throw RunError(fmt::format("{}.{}", error.what(), how_to_enable));
  }
}

void mount_new(const char* type, const char* path) {
  must(mount(type, path, type, MS_NOSUID | MS_NODEV, nullptr) == 0, fmt::format("mount {}", path));
}

void mount_over(const std::string& source, const std::string& target) {
  must(mount(source.c_str(), target.c_str(), nullptr, MS_BIND, nullptr) == 0, "mount " + target);
}

void become_root_of_new_namespaces() {
  const std::string user = fmt::format("0 {} 1", geteuid());
  const std::string group = fmt::format("0 {} 1", getegid());
  must(unshare(CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUTS |
               CLONE_NEWIPC) == 0,
       "create namespaces");
  write_in_place("/proc/self/setgroups", "deny");
  write_in_place("/proc/self/uid_map", user);
  write_in_place("/proc/self/gid_map", group);
  must(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0, "make mounts private");
}

/// Linux weighs a session by a niceness of its own, which starts at 0 whatever the user asked for.
void give_session_our_niceness() {
  std::ofstream("/proc/self/autogroup") << getpriority(PRIO_PROCESS, 0);
}

/// `lifeline` is a pipe whose other end only the parent holds: it may have died already.
void die_with_parent(int lifeline) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  pollfd request{lifeline, POLLIN, 0};
  if (poll(&request, 1, 0) != 0) _exit(exit_run_failed);
}

/// The first process of a namespace is reaped last, so nothing is left when this returns.
int wait_or_kill(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (const int signal = sigwaitinfo(&signals, nullptr); signal > 0 && signal != SIGCHLD)
      kill(child, SIGKILL);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

void write_in_place(const std::string& path, std::string_view content) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  must(file >= 0, "open " + path);
  const bool written = write(file, content.data(), content.size()) == std::ssize(content);
  close(file);
  must(written, "write " + path);
}

int run_isolated(const std::function<int()>& body) {
  if (getsid(0) == getpid()) give_session_our_niceness();
  needing_permission(become_root_of_new_namespaces);
  sigset_t signals;
  sigset_t usual;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, &usual);

  std::array lifeline{-1, -1};
  must(pipe2(lifeline.data(), O_CLOEXEC) == 0, "create a pipe");
  const pid_t child = fork();
  must(child >= 0, "start a process");
  if (child > 0) return wait_or_kill(child, signals);

  close(lifeline[1]);
  die_with_parent(lifeline[0]);
  sigprocmask(SIG_SETMASK, &usual, nullptr);
  std::exit(body());
}

void present_file(const std::string& path, std::string_view content) {
  const bool is_private = path.starts_with("/dev/shm/");
  const std::filesystem::path copy =
      is_private ? path : fmt::format("{}/files/{}", state_directory, path);
  std::filesystem::create_directories(copy.parent_path());
  write_in_place(copy, content);
  if (!is_private) mount_over(copy, path);
}

void mount_private_files(std::string_view hosts_file) {
  needing_permission([] { mount_new("proc", "/proc"); });
  mount_new("tmpfs", "/dev/shm");
  std::filesystem::create_directory(state_directory);
  present_file("/etc/hosts", hosts_file);
  // The machine's resolvers and their cache know none of our hosts, or know others of their names.
  if (std::filesystem::exists("/etc/nsswitch.conf"))
    present_file("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n");
  if (std::filesystem::exists("/run/nscd")) mount_new("tmpfs", "/run/nscd");
}

void create_node(std::string_view alias, std::string_view host_name) {
  needing_permission([] { must(unshare(CLONE_NEWNET | CLONE_NEWUTS) == 0, "create namespaces"); });
  must(sethostname(host_name.data(), host_name.size()) == 0, "set a host name");
  std::filesystem::create_directories(node_directory(alias) + "/tmp");
  for (const char* kind : node_namespaces) {
    const std::string handle = fmt::format("{}/{}", node_directory(alias), kind);
    write_in_place(handle, "");
    mount_over(fmt::format("/proc/self/ns/{}", kind), handle);
  }
}

void enter_node(std::string_view alias) {
  for (const char* kind : node_namespaces) {
    const std::string handle = fmt::format("{}/{}", node_directory(alias), kind);
    const int file = open(handle.c_str(), O_RDONLY | O_CLOEXEC);
    must(file >= 0, fmt::format("find the emulated host '{}'", alias));
    const bool entered = setns(file, 0) == 0;
    close(file);
    must(entered, fmt::format("enter the emulated host '{}'", alias));
  }
}

void show_own_devices() {
  must(unshare(CLONE_NEWNS) == 0, "create a mount namespace");
  // Where the machine's /sys is read-only, no other kind may be mounted.
  must(mount("sysfs", "/sys", "sysfs", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0,
       "mount /sys");
}

}  // namespace mpitwin::emulation

#include "mpitwin/backends/emu/cluster.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <thread>

#include "mpitwin/backends/emu/counters.hpp"
#include "mpitwin/backends/emu/monitor.hpp"
#include "mpitwin/backends/emu/namespaces.hpp"
#include "mpitwin/backends/emu/wiring.hpp"
#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"

namespace mpitwin::emulation {
namespace {

/// An ordinary user's PATH often lacks the directories that hold these.
std::string iproute2_program(const std::string& name) {
  for (const char* directory : {"", "/usr/sbin/", "/sbin/"}) {
    if (const auto path = process::find_on_path(directory + name)) return *path;
  }
  throw RunError(fmt::format("the emulated cluster needs '{}': install iproute2", name));
}

void run_batch(const std::string& program, const std::string& commands) {
  if (commands.empty()) return;
  const auto ran = process::capture(
      {.arguments = {iproute2_program(program), "-batch", "-"}, .input = commands});
  if (ran.exit.succeeded()) return;
  throw RunError(
      fmt::format("cannot build the emulated network: {} says: {}\nThe kernel needs the modules "
                  "veth, sch_tbf, sch_htb and cls_u32, and for backbones ifb, sch_ingress and "
                  "act_mirred; an administrator loads them with modprobe.",
                  program, trim(ran.errors)));
}

bool kernel_has_netem() {
  const auto tc_on_loopback = [](const char* verb) {
    return process::capture({{iproute2_program("tc"), "qdisc", verb, "dev", "lo", "root", "netem"}})
        .exit.succeeded();
  };
  return tc_on_loopback("add") && tc_on_loopback("delete");
}

void create_nodes(const Network& network, bool with_delay) {
  for (const Node& node : network.nodes) {
    create_node(node.alias, node.is_host() ? node.name : node.alias);
    for (const auto& [name, value] : kernel_settings(network, with_delay))
      write_in_place("/proc/sys/net/ipv4/" + name, value);
    // IPv6 would announce itself on every link, and be counted as traffic.
    const std::string no_ipv6 = "/proc/sys/net/ipv6/conf/default/disable_ipv6";
    if (std::filesystem::exists(no_ipv6)) write_in_place(no_ipv6, "1");
  }
  create_node(launcher_name, launcher_name);
}

void build(const Request& request, Report& report) {
  const Network& network = request.network;
  mount_private_files(hosts_file(network));
  const std::filesystem::path self = own_program();
  std::filesystem::create_symlink(self, remote_shell);
  std::filesystem::create_symlink(self.parent_path() / "mpitwin-mpich.so", mpich_preload);
  for (const auto& [path, content] : request.files) present_file(path, content);

  report.has_netem = kernel_has_netem();
  create_nodes(network, report.has_netem);
  run_batch("ip", cabling_commands(network));
  for (int node = 0; node < count_of(network.nodes); ++node) {
    enter_node(network.nodes[at(node)].alias);
    run_batch("ip", routing_commands(network, node));
    run_batch("tc", shaping_commands(network, node, report.has_netem));
  }
}

void log_in(std::string_view alias) {
  enter_node(alias);
  show_own_devices();
  setenv("TMPDIR", (node_directory(alias) + "/tmp").c_str(), 1);
}

pid_t start(std::vector<std::string> command) {
  const std::vector<char*> argv = as_argv(command);
  pid_t pid = 0;
  if (const int error = posix_spawnp(&pid, argv[0], nullptr, nullptr, argv.data(), environ))
    throw RunError(fmt::format("cannot run '{}': {}", command[0], std::strerror(error)));
  return pid;
}

/// As the first process, this one also inherits every orphan.
int supervise(pid_t command, Monitor& monitor, Report& report) {
  while (true) {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == command) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    monitor.observe(report);
  }
}

void read_counters(const Network& network, Monitor& monitor, Report& report) {
  std::vector<std::string> queues;
  report.up.resize(network.nodes.size());
  report.down.resize(network.nodes.size());
  for (int id = 0; id < count_of(network.nodes); ++id) {
    const Node& node = network.nodes[at(id)];
    enter_node(node.alias);
    queues.push_back(process::capture({{iproute2_program("tc"), "-s", "qdisc", "show"}}).output);
    if (node.parent == topology::none) continue;
    const auto leaving = [&](int from, std::string_view device) {
      return Traffic{monitor.bytes_sent_by(from, device),
                     packets_dropped(queues[at(from)], device)};
    };
    report.up[at(id)] = leaving(id, uplink_device);
    report.up[at(id)].retransmissions = segments_retransmitted(read_file("/proc/self/net/snmp"));
    report.down[at(id)] = leaving(node.parent, downlink_device(id));
  }
}

int build_and_run(const Request& request, Report& report) {
  build(request, report);
  Monitor monitor(request.network);
  log_in(launcher_name);
  const int status = supervise(start(request.command), monitor, report);
  read_counters(request.network, monitor, report);
  return status;
}

void print_report(const Report& report) { fmt::print("{}{}\n", report_marker, encode(report)); }

int reporting_failure(const std::function<int()>& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    print_report({.failure = error.what()});
    return exit_run_failed;
  }
}

}  // namespace

int serve(const Request& request) {
  const auto inside = [&request] {
    Report report;
    const int status = build_and_run(request, report);
    print_report(report);
    return status;
  };
  return reporting_failure([&] { return run_isolated([&] { return reporting_failure(inside); }); });
}

void become_shell_on(const std::string& alias, const std::vector<std::string>& words) {
  log_in(alias);
  execl("/bin/sh", "sh", "-c", join(words, " ").c_str(), nullptr);
  throw RunError(fmt::format("cannot run /bin/sh: {}", std::strerror(errno)));
}

}  // namespace mpitwin::emulation

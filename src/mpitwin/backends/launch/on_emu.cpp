#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "mpitwin/backends/emu/assessment.hpp"
#include "mpitwin/backends/emu/cluster.hpp"
#include "mpitwin/backends/emu/protocol.hpp"
#include "mpitwin/backends/emu/wiring.hpp"
#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/backends/mpi/launcher.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::launch {
namespace {

using Environment = std::map<std::string, std::string>;

/// What makes an MPI library start its ranks on the emulated hosts and talk over their links.
Environment wiring_environment() {
  const std::string device(emulation::uplink_device);
  return {// Open MPI. Every user is root inside the cluster.
          {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
          {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
          {"OMPI_MCA_plm", "rsh"},
          {"OMPI_MCA_ras", "^slurm,gridengine,tm,lsf"},
          {"OMPI_MCA_plm_rsh_agent", std::string(emulation::remote_shell)},
          {"OMPI_MCA_plm_rsh_no_tree_spawn", "1"},
          {"OMPI_MCA_routed", "direct"},
          {"OMPI_MCA_regx", "naive"},
          {"OMPI_MCA_orte_keep_fqdn_hostnames", "1"},
          {"OMPI_MCA_oob_tcp_if_include", device},
          {"OMPI_MCA_pml", "ob1"},
          {"OMPI_MCA_btl", "tcp,vader,self"},
          {"OMPI_MCA_btl_tcp_if_include", device},
          {"OMPI_MCA_osc", "^ucx"},
          {"OMPI_MCA_memory", "^patcher"},  // OpenSHMEM crashes in it at exit
          {"OMPI_MCA_hwloc_base_binding_policy", "none"},
          {"OMPI_MCA_mpi_yield_when_idle", "1"},
          {"OMPI_MCA_reachable", "^netlink"},  // it takes hosts behind a router for unreachable
                                               // The same for the launcher of Open MPI 5.
          {"PRTE_MCA_plm", "ssh"},
          {"PRTE_MCA_ras", "^slurm,gridengine,pbs,lsf"},
          {"PRTE_MCA_plm_ssh_agent", std::string(emulation::remote_shell)},
          {"PRTE_MCA_plm_ssh_no_tree_spawn", "1"},
          {"PRTE_MCA_prte_keep_fqdn_hostnames", "1"},
          {"PRTE_MCA_prte_if_include", device},
          {"PRTE_MCA_hwloc_default_binding_policy", "none"},
          {"PRTE_MCA_prtereachable", "^netlink"},
          // Intel MPI.
          {"I_MPI_PIN", "off"},
          {"I_MPI_OFI_PROVIDER", "tcp"},
          // MPICH and OpenSHMEM. Left alone, UCX finds that all hosts share their memory.
          {"UCX_TLS", "tcp,self"},
          {"UCX_NET_DEVICES", device},
          {"FI_PROVIDER", "tcp"},
          {"FI_TCP_IFACE", device}};
}

/// Settings that yield to the user's own.
Environment tuning_environment() {
  // Open MPI sends a handshake down the same stream as data. When two ranks exchange messages, one
  // handshake waits behind the other's whole message, and a full-duplex link acts as half of one.
  const std::string eager_limit = std::to_string(4 * MiB + KiB);
  Environment tuning{{"OMPI_MCA_btl_tcp_eager_limit", eager_limit},
                     {"OMPI_MCA_btl_tcp_max_send_size", eager_limit}};
  std::erase_if(tuning, [](const auto& one) { return std::getenv(one.first.c_str()) != nullptr; });
  return tuning;
}

MpiLauncher launcher_for_emulation(const Options& options) {
  MpiLauncher launcher = find_mpi_launcher(options);
  if (launcher.dialect == MpiLauncher::Dialect::mpich) {
    launcher.arguments.insert(
        launcher.arguments.begin(),
        {"-rmk", "user", "-launcher", "rsh", "-launcher-exec", std::string(emulation::remote_shell),
         "-iface", std::string(emulation::uplink_device)});
  } else if (launcher.dialect == MpiLauncher::Dialect::intel) {
    launcher.arguments.insert(
        launcher.arguments.begin(),
        {"-bootstrap", "rsh", "-bootstrap-exec", std::string(emulation::remote_shell), "-iface",
         std::string(emulation::uplink_device)});
  } else if (launcher.dialect == MpiLauncher::Dialect::open_mpi) {
    // Linux schedules each session as a group, and a rank can yield only within its own.
    launcher.arguments.insert(launcher.arguments.begin(), "--leave-session-attached");
  } else {
    throw InputError(fmt::format(
        "the emulated cluster needs the mpiexec of Open MPI, MPICH or Intel MPI, not {}",
        launcher.program));
  }
  return launcher;
}

/// The host of each rank, and then the idle ones, on which a program may spawn.
std::vector<std::string> emulated_hosts(const Job& job, const emulation::Network& network) {
  std::vector<std::string> aliases = transformed(job.hosts, [&network](const std::string& host) {
    return std::ranges::find_if(
               network.nodes,
               [&host](const auto& each) { return each.is_host() && each.name == host; })
        ->alias;
  });
  for (const emulation::Node& node : network.nodes) {
    if (node.is_host() && std::ranges::count(job.hosts, node.name) == 0)
      aliases.push_back(node.alias);
  }
  return aliases;
}

/// Ranks that plan by the platform's rates must plan by the slowed ones. As on every back end, they
/// know of no fault.
std::string slowed_platform(const std::string& file, double slowdown) {
  topology::Topology tree = topology::as_tree(topology::load(file));
  for (topology::LinkId id = 0; id < count_of(tree.links()); ++id)
    tree.link(id).bandwidth /= slowdown;
  return topology::to_simgrid_xml(tree);
}

/// Some transports find out that emulated hosts share one memory, and use it.
void check_for_bypass(results::Result& launch, Bytes carried) {
  const std::vector<std::string>& hosts = launch.provenance.hosts;
  if (const Bytes implied = emulation::bytes_implied(launch); carried < implied) {
    launch.failure = fmt::format(
        "the MPI library bypassed the emulated links: they carried {} of at least {}; restrict it "
        "to TCP",
        format_bytes(carried), format_bytes(implied));
  } else if (carried == 0 && std::set(hosts.begin(), hosts.end()).size() > 1) {
    launch.add_note({results::Note::Kind::warning, "", "nothing crossed the emulated links"});
  }
}

void annotate_emulated(results::Result& launch, const emulation::Plan& plan,
                       const std::optional<emulation::Report>& report) {
  launch.provenance.settings.merge(
      emulation::recorded_settings(plan, report.value_or(emulation::Report{})));
  if (!report) {
    return launch.add_note(
        {results::Note::Kind::warning, "",
         "the emulated cluster was stopped, so its links and CPUs were not checked"});
  }
  for (results::Note& note : emulation::assess(plan, *report)) launch.add_note(std::move(note));
  launch.tables.push_back(emulation::link_table(plan.network, *report));
  if (launch.is_complete())
    check_for_bypass(launch, emulation::bytes_carried(plan.network, *report));
}

}  // namespace

Outcome run_on_emu(const Job& job, const Options& options, const process::Watch& watch) {
  const emulation::Plan plan = emulation::plan_network(*job.platform, job.hosts,
                                                       emulation::parse_settings(options.emulation),
                                                       emulation::usable_cores());
  const Layout layout{job.ranks, emulated_hosts(job, plan.network),
                      fmt::format("{}/hostfile", emulation::state_directory)};
  const MpiLauncher launcher = launcher_for_emulation(options);
  process::Command command = mpi_command(launcher, layout, job.program);
  if (launcher.dialect == MpiLauncher::Dialect::mpich) {
    command.arguments.insert(command.arguments.begin(),
                             {"env", fmt::format("LD_PRELOAD={}", emulation::mpich_preload)});
  }
  command.environment.merge(wiring_environment());
  command.environment.merge(tuning_environment());

  emulation::Request request{
      plan.network, command.arguments, {{layout.hostfile, hostfile_text(launcher, layout.hosts)}}};
  const std::string healthy = job.edited_platform ? job.edited_platform->path() : job.platform_file;
  if (plan.slowdown > 1) {
    request.files[job.platform_file] = slowed_platform(healthy, plan.slowdown);
  } else if (job.edited_platform) {
    request.files[job.platform_file] = read_file(healthy);
  }

  const emulation::Run run = emulation::emulate(request, command.environment, watch);
  return {run.exit,
          [plan, run](results::Result& launch) { annotate_emulated(launch, plan, run.report); }};
}

}  // namespace mpitwin::launch

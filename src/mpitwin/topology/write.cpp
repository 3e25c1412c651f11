#include "mpitwin/topology/write.hpp"

#include <algorithm>
#include <filesystem>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/formats/formats.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/simgrid/stored_mesh.hpp"
#include "mpitwin/topology/simgrid/values.hpp"

namespace mpitwin::topology {

Format format_for(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".xml") return Format::simgrid_xml;
  if (extension == ".dot" || extension == ".gv") return Format::dot;
  return extension == ".conf" ? Format::slurm : Format::host_file;
}

std::string to_text(const Topology& topology, Format format) {
  if (format == Format::simgrid_xml) return to_simgrid_xml(topology);
  if (format == Format::dot) return to_dot(topology);
  return format == Format::slurm ? to_slurm(topology) : to_host_file(topology);
}

std::vector<std::string> losses(const Topology& topology, Format format) {
  std::vector<std::string> lost;
  const auto lose = [&lost](bool happens, const char* what) {
    if (happens) lost.emplace_back(what);
  };
  if (format == Format::simgrid_xml) {
    lose(needs_stand_in(topology),
         "SimGrid has no zone for this network, so stock smpirun runs a simpler one; mpitwin keeps "
         "it");
    lose(!topology.is_tree() && !cluster_attributes(topology) && !needs_stand_in(topology),
         "the zones become one table of routes, without the switches' names");
    return lost;
  }
  const auto any_host = [&](auto test) { return std::ranges::any_of(topology.hosts(), test); };
  const auto any_switch = [&](auto test) { return std::ranges::any_of(topology.switches(), test); };
  const Hierarchy hierarchy(topology);
  const bool is_dot = format == Format::dot;

  lose(format == Format::host_file && hierarchy.switch_count() > 1, "the switches are lost");
  lose(format != Format::host_file && !topology.is_tree(),
       "the routing is lost: switches that lie side by side become one, in a tree");
  lose(!is_dot && !(topology.bandwidths_assumed && topology.latencies_assumed),
       "the links' bandwidths and latencies are lost");
  lose(is_dot && topology.bandwidths_assumed,
       "the assumed bandwidths are left out, and with them the number of parallel cables");
  lose(is_dot, "the links' sharing, the hosts' speeds and their loopback links are lost");
  lose(is_dot && any_switch([](const Switch& each) { return each.backbone != none; }),
       "the backbones inside switches are lost");
  lose(format == Format::slurm && any_host(has_stated_cores), "the hosts' cores are lost");
  lose(format == Format::slurm &&
           std::ranges::any_of(hierarchy.leaves(),
                               [&](SwitchId id) { return !hierarchy.children(id).empty(); }),
       "the hosts of a switch that also has switches below it move to a new leaf, NAME-hosts");
  lose(!topology.config.empty() || !topology.props.empty() ||
           any_host([](const Host& host) { return !host.props.empty(); }),
       "SimGrid's options and props, and so any calibration, are lost");
  return lost;
}

}  // namespace mpitwin::topology

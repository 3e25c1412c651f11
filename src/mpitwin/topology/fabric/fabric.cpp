#include "mpitwin/topology/fabric/fabric.hpp"

#include <utility>

#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::topology {

Fabric::Node Fabric::add(Device device) {
  devices.push_back(std::move(device));
  return count_of(devices) - 1;
}

Fabric::Node Fabric::add_switch(std::string name, std::size_t line) {
  return add({.name = std::move(name), .line = line});
}

Fabric::Node Fabric::add_host(const Topology& topology, HostId id, std::size_t line) {
  return add({.name = topology.host(id).name, .host = id, .line = line});
}

void Fabric::connect(Node from, Node to, Route links, std::size_t line) {
  cables.push_back({.from = from, .to = to, .links = std::move(links), .line = line});
}

void Fabric::connect_parallel(Node lower, Node upper, Route links) {
  cables.push_back({.from = lower, .to = upper, .links = std::move(links), .is_parallel = true});
}

void check_names(const Fabric& fabric, Findings& findings) {
  for (const Fabric::Device& device : fabric.devices) {
    if (const auto fault = fault_in_name(device.name)) findings.fatal(device.line, *fault);
  }
}

}  // namespace mpitwin::topology

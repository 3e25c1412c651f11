#include "mpitwin/topology/fabric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <utility>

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
  const auto is_control = [](unsigned char letter) { return std::iscntrl(letter) != 0; };
  for (const Fabric::Device& device : fabric.devices) {
    std::string shown = boost::locale::conv::utf_to_utf<char>(device.name);  // drops what is not
    const bool is_utf8 = shown == device.name;
    std::ranges::replace_if(shown, is_control, '?');
    if (device.name.empty()) {
      findings.fatal(device.line, "a name is empty");
    } else if (shown != device.name) {
      findings.fatal(device.line, fmt::format("the name '{}' {}", shown,
                                              is_utf8 ? "holds a line break or control character"
                                                      : "is not UTF-8; save the file as UTF-8"));
    }
  }
}

}  // namespace mpitwin::topology

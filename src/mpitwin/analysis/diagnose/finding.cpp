#include "mpitwin/analysis/diagnose/finding.hpp"

#include <algorithm>
#include <array>

#include "mpitwin/base/text.hpp"

namespace mpitwin::diagnose {

std::string name_of(Fault fault) {
  constexpr std::array names{"slow_host",  "slow_uplink", "slow_switch", "slow_pair",
                             "heavy_tail", "corruption",  "miscabled"};
  return names.at(static_cast<std::size_t>(fault));
}

Finding blame(const Fabric& fabric, Fault fault, int element) {
  Finding finding{.fault = fault, .culprits = {fabric[element].name}};
  for (int host = 0; host < fabric.hosts; ++host) {
    if (fabric.is_under(host, element)) finding.hosts.push_back(fabric[host].name);
  }
  return finding;
}

Finding blame(const Fabric& fabric, Fault fault, Meeting hosts) {
  const std::vector names{fabric[hosts.first].name, fabric[hosts.second].name};
  return {.fault = fault, .culprits = names, .hosts = names};
}

std::string headline(const Finding& finding) {
  std::string text = name_of(finding.fault);
  std::ranges::replace(text, '_', ' ');
  text += " " + join(finding.culprits, " and ");
  for (const std::string& name : finding.alternatives) text += " or " + name;
  return text;
}

std::string describe(const Finding& finding) { return headline(finding) + ": " + finding.evidence; }

}  // namespace mpitwin::diagnose

#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "support/files.hpp"

namespace mpitwin::topology {

/// The tree in one line: "core(x rack(a b))".
inline std::string outline(const Topology& topology, SwitchId id = Hierarchy::root) {
  const Hierarchy hierarchy(topology);
  std::vector<std::string> parts;
  for (const HostId host : hierarchy.hosts_at(id)) parts.push_back(topology.host(host).name);
  for (const SwitchId child : hierarchy.children(id)) parts.push_back(outline(topology, child));
  std::ranges::sort(parts);
  return fmt::format("{}({})", topology.switch_at(id).name, join(parts, " "));
}

/// The links' names, with "v" after those crossed downwards.
inline std::string links_between(const Topology& topology, std::string_view a, std::string_view b) {
  std::vector<std::string> names;
  for (const Hop hop : topology.route(topology.host_named(a), topology.host_named(b)))
    names.push_back(topology.link(hop.link).name + (hop.down ? "v" : ""));
  return join(names, " ");
}

/// Parallel ones are added up.
inline Link uplink_of(const Topology& given, std::string_view name) {
  const Topology topology = given.is_tree() ? given : as_tree(given);
  const auto host = topology.find_host(name);
  return topology.link(host ? topology.host(*host).uplinks.at(0)
                            : topology.switch_at(topology.switch_named(name)).uplinks.at(0));
}

/// Hosts, by name, have the same latency and bandwidth between them.
inline void expect_same_times(const Topology& one, const Topology& other) {
  ASSERT_EQ(one.hosts().size(), other.hosts().size());
  for (HostId a = 0; a < count_of(one.hosts()); ++a) {
    for (HostId b = 0; b < count_of(one.hosts()); ++b) {
      const Route ours = one.route(a, b);
      const Route theirs =
          other.route(other.host_named(one.host(a).name), other.host_named(one.host(b).name));
      ASSERT_NEAR(one.latency(ours), other.latency(theirs), 1e-15) << a << " to " << b;
      ASSERT_EQ(one.bandwidth(ours), other.bandwidth(theirs)) << a << " to " << b;
    }
  }
}

/// What `check` calls errors, one a line.
inline std::string errors_in(std::string_view text) {
  std::string errors;
  for (const Finding& finding : inspect(text, "f").findings) {
    if (finding.severity != Finding::Severity::remark)
      errors += located(finding.where, finding.text) + "\n";
  }
  return errors;
}

/// `body` starts on line 4.
inline std::string platform_text(std::string_view body) {
  return fmt::format(
      "<?xml version=\"1.0\"?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
      "<platform version=\"4.1\">\n{}\n</platform>\n",
      body);
}

}  // namespace mpitwin::topology

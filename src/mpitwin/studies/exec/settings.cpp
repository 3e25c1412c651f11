#include <fmt/core.h>

#include "mpitwin/base/text.hpp"
#include "mpitwin/plan/congestors.hpp"
#include "mpitwin/studies/exec/exec.hpp"
#include "mpitwin/topology/host_list.hpp"

namespace mpitwin::exec {
namespace {

double speed_factor(std::string_view value) {
  const auto factor = parse_number(value.substr(0, value.size() - (value.ends_with('x') ? 1 : 0)));
  if (!factor || *factor < 1e-6 || *factor > 1e6) {
    throw InputError(
        fmt::format("compute_speed cannot be '{}'; give a factor such as 2x or 0.5x", value));
  }
  return *factor;
}

void choose_neighbour(Neighbour& neighbour, const std::string& name) {
  neighbour.name = name == "none" ? "" : name;
  if (neighbour.is_trace() && !trace::is_trace(name)) {
    throw InputError(
        fmt::format("the neighbour '{}' is neither a trace nor one of none, {}", name,
                    join({plan::congestor_names.begin(), plan::congestor_names.end()}, ", ")));
  }
}

/// "[a, b]" as for `hosts`, or Slurm's "node-[4-7]".
std::vector<std::string> listed_hosts(std::string text) {
  std::erase_if(text, [](char c) { return c == '"' || c == '\'' || c == ' '; });
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return topology::expand_host_list(text);
}

bool take_setting(const std::string& setting, Program& program) {
  const auto sides = parse_assignment(setting);
  if (!sides) return false;
  const auto& [key, value] = *sides;
  if (key == "compute_speed") {
    program.compute_speed = speed_factor(value);
  } else if (key == "neighbour") {
    choose_neighbour(program.neighbour, value);
  } else if (key == "neighbour_hosts") {
    program.neighbour.hosts = listed_hosts(value);
  } else {
    return false;
  }
  return true;
}

}  // namespace

scenario::Scenario read_settings(std::vector<std::string> settings, Program& program) {
  std::erase_if(settings,
                [&program](const std::string& each) { return take_setting(each, program); });
  scenario::Scenario scenario = scenario::parse("[[kernel]]\nname = 'exec'", "exec", settings);
  if (const auto& strays = scenario.kernels.front().settings.values; !strays.empty()) {
    throw InputError(fmt::format(
        "a program or trace has no setting '{}'; there are ranks_per_host, placement, hosts, bind, "
        "fault.KEY, compute_speed, neighbour, neighbour_hosts and the platform's edits",
        strays.begin()->first));
  }
  return scenario;
}

}  // namespace mpitwin::exec

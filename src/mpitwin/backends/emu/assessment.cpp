#include "mpitwin/backends/emu/assessment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/rows.hpp"

namespace mpitwin::emulation {
namespace {

using Kind = results::Note::Kind;

constexpr int fewest_telling_samples = 3;
constexpr double tolerated_starvation = 0.2;

bool was_starved(const Report& report) {
  return report.samples >= fewest_telling_samples &&
         report.starved_samples > tolerated_starvation * report.samples;
}

bool is_shaped(const Network& network) {
  return std::ranges::any_of(network.nodes, [](const Node& node) { return node.rate > 0; });
}

}  // namespace

std::map<std::string, std::string> recorded_settings(const Plan& plan, const Report& report) {
  return {{"emu.slowdown", fmt::format("{:g}", plan.slowdown)},
          {"emu.cores", std::to_string(usable_cores())},
          {"emu.shaping", is_shaped(plan.network) ? "on" : "off"},
          {"emu.queue", format_bytes(plan.network.queue)},
          {"emu.window", format_bytes(window_of(plan.network, report.has_netem))}};
}

// No text holds a measured figure, so that the launches of one run give one note.
std::vector<results::Note> assess(const Plan& plan, const Report& report) {
  std::vector<results::Note> notes;
  const auto add = [&notes](Kind kind, std::string text) {
    notes.push_back({.kind = kind, .text = std::move(text)});
  };
  if (plan.slowdown > 1) {
    add(Kind::warning, fmt::format("every link was slowed by a factor of {:g}; this machine's CPUs "
                                   "carry {} in all",
                                   plan.slowdown, format_rate(plan.capacity)));
  }
  if (!is_shaped(plan.network)) add(Kind::remark, "no link was shaped: the CPUs set every rate");
  for (const std::string& omission : plan.omissions) add(Kind::remark, "not emulated: " + omission);
  if (!report.has_netem &&
      std::ranges::any_of(plan.network.nodes, [](const Node& node) { return node.delay > 0; })) {
    add(Kind::remark, "not emulated: the links' latency, since this kernel has no netem");
  }

  const auto dropped = [](const Traffic& traffic) { return traffic.drops > 0; };
  if (std::ranges::any_of(report.up, dropped) || std::ranges::any_of(report.down, dropped))
    add(Kind::remark, "a queue overflowed, so some times include TCP's retransmissions");
  if (was_starved(report)) {
    add(Kind::warning,
        "CPU-bound: ranks were often kept waiting for a core, so times are too long; stop other "
        "programs, use fewer ranks, or raise --emu slowdown");
  } else if (report.peak_rate > 1.05 * plan.capacity) {
    add(Kind::warning, fmt::format("CPU-bound: the hosts sent more than the {} up to which rates "
                                   "are the links' and not the CPUs'",
                                   format_rate(plan.capacity)));
  }
  return notes;
}

results::Table link_table(const Network& network, const Report& report) {
  std::vector<results::LinkRow> rows;
  for (std::size_t i = 1; i < network.nodes.size(); ++i) {
    const Node& node = network.nodes[i];
    rows.push_back({node.name, network.nodes[at(node.parent)].name, node.rate * payload_share,
                    report.up[i].bytes, report.down[i].bytes,
                    report.up[i].drops + report.down[i].drops, report.up[i].retransmissions});
  }
  return table_of(std::move(rows));
}

Bytes bytes_carried(const Network& network, const Report& report) {
  Bytes total = 0;
  for (std::size_t i = 0; i < network.nodes.size(); ++i) {
    if (network.nodes[i].is_host()) total += report.up[i].bytes;
  }
  return total;
}

Bytes bytes_implied(const results::Result& launch) {
  const std::vector<std::string>& hosts = launch.provenance.hosts;
  if (std::set(hosts.begin(), hosts.end()).size() < 2) return 0;
  Bytes total = 0;
  for (const results::Series& series : launch.series) {
    const results::Key& key = series.key;
    const bool between_hosts =
        (key.metric == metric::one_way_time && !key.level.empty() && key.level != "on_node") ||
        (key.metric == metric::completion_time && results::is_collective(key));
    if (between_hosts) total += key.bytes * series.merged().count();
  }
  return total;
}

}  // namespace mpitwin::emulation

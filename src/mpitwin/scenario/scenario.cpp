#include "mpitwin/scenario/scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/scenario/document.hpp"

namespace mpitwin::scenario {
namespace {

constexpr std::array<std::string_view, 9> top_level_keys{"platform",  "ranks",    "ranks_per_host",
                                                         "placement", "hosts",    "bind",
                                                         "seed",      "launches", "timeout"};

/// An empty path stays empty: it means "none".
std::string absolute_path(const std::filesystem::path& path) {
  return path.empty() ? path : std::filesystem::absolute(path).lexically_normal();
}

/// The tables that `--set PATH.key=value` changes.
std::vector<Settings*> tables_at(Document& document, const std::string& path,
                                 const std::string& key) {
  if (path.empty() && std::ranges::count(top_level_keys, key) > 0) return {&document.top};
  if (path == "fault" && document.faults.empty()) document.faults.emplace_back();
  std::vector<Settings*> tables;
  for (std::size_t i = 0; i < document.faults.size(); ++i) {
    if (path == "fault" || path == fmt::format("fault.{}", i))
      tables.push_back(&document.faults[i]);
  }
  for (std::size_t i = 0; i < document.kernels.size(); ++i) {
    if (path.empty() || path == "kernel" || path == fmt::format("kernel.{}", i) ||
        path == lower_case(Keys(document.kernels[i]).text("name", ""))) {
      tables.push_back(&document.kernels[i]);
    }
  }
  return tables;
}

void apply_override(Document& document, std::string_view assignment) {
  if (only_utf8(assignment) != assignment)
    throw InputError(fmt::format("the setting {} is not UTF-8", percent_encode(assignment)));
  const Location where{fmt::format("setting {}", assignment)};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw InputError(where, "expected key=value");
  const std::string dotted = lower_case(trim(assignment.substr(0, equals)));
  const std::string_view text = trim(assignment.substr(equals + 1));
  const std::size_t dot = dotted.rfind('.');
  const std::string path = dot == std::string::npos ? "" : dotted.substr(0, dot);
  const std::string key = dotted.substr(dot + 1);

  const std::vector<Settings*> tables = tables_at(document, path, key);
  if (tables.empty()) throw InputError(where, fmt::format("the scenario has no kernel '{}'", path));
  Value value = parse_value(text, where);
  if (dotted == "platform") {  // relative to where it was typed
    const bool is_quoted =
        text.starts_with('"') && std::holds_alternative<std::string>(value.items[0]);
    value = {
        {absolute_path(is_quoted ? std::get<std::string>(value.items[0]) : text)}, false, where};
  }
  for (Settings* table : tables) table->values[key] = value;
}

Fault read_fault(const Settings& table) {
  Keys keys(table);
  const std::string host = keys.text("host", "");
  const std::string uplink = keys.text("uplink", "");
  const double slowdown = keys.number("slowdown", 2, 1, 1e6);
  keys.refuse_unknown();
  if (host.empty() == uplink.empty()) {
    throw InputError(table.where, "a fault names either a 'host' or the switch of an 'uplink'");
  }
  return {host.empty() ? Fault::Target::uplink : Fault::Target::host, host + uplink, slowdown,
          table.where};
}

KernelRequest read_kernel(Settings table) {
  const std::string name = lower_case(trim(Keys(table).text("name", "")));
  if (name.empty())
    throw InputError(table.where, R"(this kernel needs a name, such as name = "ping_pong")");
  table.where = table.values.at("name").where;
  table.values.erase("name");
  for (const char* key : {"platform", "ranks", "ranks_per_host", "launches"}) {
    if (table.values.contains(key)) Keys(table).refuse(key, "belongs above the first [[kernel]]");
  }
  return {name, std::move(table)};
}

Scenario read_scenario(const Document& document, const std::string& file) {
  Scenario scenario;
  Keys keys(document.top);
  if (const std::string platform = keys.text("platform", ""); !platform.empty()) {
    scenario.platform = absolute_path(std::filesystem::path(file).parent_path() / platform);
  }
  scenario.ranks = keys.integer("ranks", scenario.ranks, 1, limits::ranks);
  scenario.ranks_per_host =
      keys.integer("ranks_per_host", scenario.ranks_per_host, 1, limits::ranks);
  scenario.placement =
      keys.choice("placement", scenario.placement, {"block", "interleaved", "random"});
  scenario.hosts = keys.texts("hosts", {});
  scenario.bind = keys.flag("bind", scenario.bind);
  scenario.seed = static_cast<std::uint64_t>(
      keys.long_integer("seed", 1, 0, std::numeric_limits<std::int64_t>::max()));
  scenario.launches = keys.integer("launches", scenario.launches, 1, limits::launches);
  scenario.timeout = keys.seconds("timeout", scenario.timeout);
  if (scenario.timeout == 0) keys.refuse("timeout", "must be longer than zero");
  keys.refuse_unknown();

  for (const Settings& table : document.faults) scenario.faults.push_back(read_fault(table));
  for (const Settings& table : document.kernels) scenario.kernels.push_back(read_kernel(table));
  if (scenario.kernels.empty())
    throw InputError({file}, "has no [[kernel]] table, so nothing to run");
  return scenario;
}

Document to_document(const Scenario& scenario) {
  Document document;
  Settings& top = document.top;
  if (!scenario.platform.empty()) top.set("platform", scenario.platform);
  if (scenario.ranks > 0) top.set("ranks", scenario.ranks);
  if (!scenario.hosts.empty())
    top.set_list("hosts", {scenario.hosts.begin(), scenario.hosts.end()});
  top.set("ranks_per_host", scenario.ranks_per_host);
  top.set("placement", scenario.placement);
  if (!scenario.bind) top.set("bind", false);
  top.set("seed", static_cast<std::int64_t>(scenario.seed));
  top.set("launches", scenario.launches);
  top.set("timeout", scenario.timeout);
  for (const Fault& fault : scenario.faults) {
    Settings& table = document.faults.emplace_back();
    table.set(fault.target == Fault::Target::host ? "host" : "uplink", fault.name);
    table.set("slowdown", fault.slowdown);
  }
  for (const KernelRequest& kernel : scenario.kernels) {
    document.kernels.emplace_back(kernel.settings).set("name", kernel.name);
  }
  return document;
}

/// What kernels may yet complain about, in a fixed order.
std::vector<Location*> kernel_locations(Scenario& scenario) {
  std::vector<Location*> locations;
  for (KernelRequest& kernel : scenario.kernels) {
    locations.push_back(&kernel.settings.where);
    for (auto& [key, value] : kernel.settings.values) locations.push_back(&value.where);
  }
  return locations;
}

}  // namespace

Scenario parse(std::string_view toml, const std::string& file,
               const std::vector<std::string>& overrides) {
  Document document = parse_document(toml, file);
  for (const std::string& assignment : overrides) apply_override(document, assignment);
  return read_scenario(document, file);
}

Scenario load(const std::string& path, const std::vector<std::string>& overrides) {
  return parse(read_file(path, limits::scenario_bytes), path, overrides);
}

std::string to_toml(const Scenario& scenario) { return to_toml(to_document(scenario)); }

// The packed form is a comment line that lists the locations as LINE:FILE, then the TOML.
std::string pack(const Scenario& scenario) {
  Scenario copy = scenario;
  std::string packed = "#";
  for (const Location* where : kernel_locations(copy)) {
    packed += fmt::format(" {}:{}", where->line, percent_encode(where->file));
  }
  return packed + '\n' + to_toml(scenario);
}

Scenario unpack(std::string_view packed) {
  Scenario scenario = parse(packed, "");
  const auto words = words_of(packed.substr(1, packed.find('\n')));
  const std::vector<Location*> locations = kernel_locations(scenario);
  for (std::size_t i = 0; i < std::min(words.size(), locations.size()); ++i) {
    const auto fields = split(words[i], ':');
    *locations[i] = {percent_decode(fields.back()),
                     static_cast<std::size_t>(parse_integer(fields.front()).value_or(0))};
  }
  return scenario;
}

}  // namespace mpitwin::scenario

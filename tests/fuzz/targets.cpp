// One libFuzzer program for all parsers; $FUZZ_TARGET chooses, and seeds/TARGET starts it off.
// A parser may refuse its input with InputError. Anything else that it throws is a finding, as is
// accepted input that the product then cannot use, or cannot write and read back.
#include <fmt/core.h>

#include <array>
#include <boost/crc.hpp>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <map>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/analysis/diagnose/tabulated.hpp"
#include "mpitwin/analysis/infer/pair_times.hpp"
#include "mpitwin/analysis/p2p_models/cluster.hpp"
#include "mpitwin/base/decorations.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/distribution.hpp"
#include "mpitwin/results/import/importers.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/results/stream.hpp"
#include "mpitwin/results/summary.hpp"
#include "mpitwin/scenario/scenario.hpp"
#include "mpitwin/topology/mesh/wiring.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/trace/script.hpp"
#include "mpitwin/trace/trace.hpp"
#include "mpitwin/twin/twin.hpp"
#include "support/files.hpp"

namespace mpitwin {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error(std::string(what));
}

/// What we wrote ourselves must not be refused.
template <class Read>
auto read_back(const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw std::logic_error(fmt::format("our own output is refused: {}", error.what()));
  }
}

std::pair<std::string, std::string_view> first_line_and_rest(std::string_view text) {
  const std::size_t end = std::min(text.find('\n'), text.size());
  return {std::string(text.substr(0, end)), text.substr(std::min(end + 1, text.size()))};
}

void use_result(const results::Result& result) {
  results::summary_text(result);
  results::histogram_rows(result.series, {.bins = 4});
  read_back([&] { return results::from_json(results::to_json(result), "again"); });
}

/// The first line is the file's name, which gives hints.
void fuzz_importer(std::string_view text) {
  const auto [name, content] = first_line_and_rest(text);
  use_result(importers::import_text(
      content, name, {.ranks = text.size() % 2 == 0 ? std::optional(4) : std::nullopt}));
}

void fuzz_job_log(std::string_view text) {
  const Undecorated plain = undecorate(text);
  require(lines_of(plain.text).size() == plain.order.size(), "undecorating loses lines");
  fuzz_importer(text);
}

void fuzz_result(std::string_view text) {
  const results::Result result = results::from_json(text, "f");
  use_result(result);
  diagnose::diagnose(result);
}

void fuzz_stream(std::string_view text) {
  namespace stream = results::stream;
  stream::Assembly launch;
  stream::Writer writer;
  stream::Reader reader;
  stream::Reader misled;
  // No mutation keeps a checksum, so each line is also sent as a part.
  for (const std::string_view part : lines_of(text)) {
    misled.decode(part);
    const std::string lines = writer.encode(stream::Kind::part, part);
    std::string arrived;
    for (const std::string_view line : lines_of(lines)) {
      if (const auto event = reader.decode(line)) arrived += event->text;
    }
    require(arrived == part, "a part arrives as it was sent");
    if (part.starts_with('{')) launch.add(results::from_json(arrived, "f"));
  }
  use_result(launch.result());
}

/// A range or a torus's side that is within the limit but long takes a sanitized build minutes and
/// gigabytes, and teaches nothing.
bool names_many_hosts(std::string_view text) {
  for (std::size_t mark = text.find_first_of("-:"); mark != text.npos;
       mark = text.find_first_of("-:", mark + 1)) {
    const bool is_side = mark > 0 && std::string_view("xyz").find(text[mark - 1]) != text.npos;
    if (text[mark] == ':' && !is_side) continue;
    const std::string_view rest = text.substr(mark + (text.substr(mark, 2) == ": " ? 2 : 1));
    const auto last = parse_integer(rest.substr(0, rest.find_first_not_of("0123456789")));
    if (last > 300 && last <= 2 * limits::hosts) return true;
  }
  return false;
}

void fuzz_topology(std::string_view text) {
  if (names_many_hosts(text)) return;
  const topology::Topology read = topology::parse(text, "f");
  const int hosts = count_of(read.hosts());
  require(hosts > 0, "a topology without hosts");
  if (hosts > 64) return;
  for (int host = 0; host < hosts; ++host) {
    const topology::Route route = read.route(host, hosts - 1 - host);
    require(read.latency(route) >= 0 && read.bandwidth(route) > 0,
            "a route that nothing can cross");
  }
  topology::as_tree(read);
  topology::link_classes(read);
  using enum topology::Format;
  const topology::Format format = std::array{simgrid_xml, dot, slurm, host_file}[text.size() % 4];
  const std::string written = topology::to_text(read, format);
  require(count_of(read_back([&] { return topology::parse(written, "again"); }).hosts()) == hosts,
          "converting loses hosts");
}

/// The first line is a `--set`.
void fuzz_scenario(std::string_view text) {
  const auto [setting, toml] = first_line_and_rest(text);
  const scenario::Scenario read = scenario::parse(
      toml, "f", setting.empty() ? std::vector<std::string>{} : std::vector{setting});
  read_back([&] { return scenario::unpack(scenario::pack(read)); });
  for (const scenario::KernelRequest& kernel : read.kernels) {
    scenario::Keys keys(kernel.settings);
    keys.sizes("sizes", {}, limits::message_bytes);
    keys.integers("pair", {}, 0, 9);
    keys.choices("patterns", {}, {"ring", "barrier"});
    keys.seconds("time", 1);
    keys.number("precision", 1, 0, 1);
    keys.refuse_unknown();
  }
}

/// Lines of NAME=VALUE, which become the props of a small platform.
void fuzz_twin(std::string_view text) {
  topology::Topology platform = topology::parse("a\nb\n", "f");
  for (const std::string_view line : lines_of(text)) {
    const std::size_t equals = std::min(line.find('='), line.size());
    const std::string_view value = line.substr(std::min(equals + 1, line.size()));
    platform.props[std::string(line.substr(0, equals))] = value;
  }
  twin::read_terms(platform, "f");
  const std::optional<twin::Twin> twin = twin::read_twin(platform, "f");
  if (!twin) return;
  const twin::LevelMap levels(*twin, platform);
  for (const double bytes : {0.0, 1e3, 1e9}) {
    require(!std::isnan(twin::message_cost(levels, platform, 0, 1, bytes).time),
            "a message takes NaN seconds");
    for (const twin::Level& level : twin->levels)
      require(level.noise_ratio(bytes, 0.3) >= 0, "negative noise");
  }
  twin::write_twin(*twin, platform);
  read_back([&] { return twin::read_twin(platform, "again"); });
}

/// The archive without its first line. That gets the right checksum, which no mutation would hit.
void fuzz_model(std::string_view text) {
  const std::string_view body = trim(text);
  boost::crc_32_type checksum;
  checksum.process_bytes(body.data(), body.size());
  const std::string heading = first_line_and_rest(p2p_models::to_archive({})).first;
  const std::string archive = fmt::format("{} {:08x}\n{}", heading.substr(0, heading.rfind(' ')),
                                          checksum.checksum(), body);
  const p2p_models::Predictor predictor(p2p_models::from_archive(archive, "f"), "");
  const int hosts = count_of(predictor.network().hosts());
  predictor.match(0, hosts - 1).found->time(1024);
}

void fuzz_pair_table(std::string_view text) {
  const infer::PairTimes times = infer::parse_pair_times(text, "f").times;
  require(infer::infer_hierarchy(times).tree.hosts().size() == times.hosts().size(),
          "inferring loses hosts");
}

void fuzz_all_pairs(std::string_view text) {
  const pair_tables::Options options{.units = std::vector<std::string>(text.size() % 2, "us")};
  const pair_tables::PairTable table = pair_tables::read(text, "f", options);
  const diagnose::Diagnosis diagnosis = diagnose::diagnose(table);
  require(diagnosis.hosts.size() == table.hosts.size(), "the diagnosis loses hosts");
  for (const diagnose::Finding& finding : diagnosis.findings)
    require(finding.measured > finding.expected, "a fault that slows nothing");
}

/// The anchor and the definitions, and then ranks' files, each under a line with its name.
void unpack_trace(std::string_view text, const test::Scratch& scratch) {
  constexpr std::string_view mark = "\n==next file==\n";
  const auto next_file = [&] {
    const std::string_view file = text.substr(0, text.find(mark));
    text.remove_prefix(std::min(text.size(), file.size() + mark.size()));
    return file;
  };
  std::filesystem::remove_all(scratch.path("traces"));
  std::filesystem::create_directory(scratch.path("traces"));
  scratch.write("traces.otf2", next_file());
  scratch.write("traces.def", next_file());
  while (!text.empty()) {
    const auto [name, content] = first_line_and_rest(next_file());
    if (const auto location = parse_integer(name.substr(0, name.find('.')))) {
      scratch.write(fmt::format("traces/{}.{}", *location, name.ends_with("def") ? "def" : "evt"),
                    content);
    }
  }
}

void fuzz_trace(std::string_view text) {
  static const test::Scratch scratch;
  unpack_trace(text, scratch);
  const trace::Trace read(scratch.path("traces.otf2"));
  read.collectives();
  for (int rank = 0; rank < read.ranks(); ++rank) {
    trace::ScriptReader steps(read.script(), rank);
    trace::Words words;
    for (trace::Step step; steps.next(step, words);) {
      require(step.computation >= 0 && std::isfinite(step.computation), "a time that is none");
      require(step.action != trace::Action::send ||
                  (step.peer >= 0 && step.peer < read.ranks() && step.bytes <= steps.largest()),
              "a message that cannot be played");
    }
  }
}

using Target = void (*)(std::string_view);

Target chosen_target() {
  const std::map<std::string, Target> targets{
      {"dot", fuzz_topology},           {"host_file", fuzz_topology},
      {"ibnetdiscover", fuzz_topology}, {"simgrid_xml", fuzz_topology},
      {"slurm", fuzz_topology},         {"imb", fuzz_importer},
      {"netgauge", fuzz_importer},      {"netpipe", fuzz_importer},
      {"osu", fuzz_importer},           {"simgrid_csv", fuzz_importer},
      {"table", fuzz_importer},         {"nccl", fuzz_importer},
      {"perftest", fuzz_importer},      {"gpcnet", fuzz_importer},
      {"job_log", fuzz_job_log},        {"model", fuzz_model},
      {"result", fuzz_result},          {"scenario", fuzz_scenario},
      {"stream", fuzz_stream},          {"twin", fuzz_twin},
      {"slurm_yaml", fuzz_topology},    {"ib_ports", fuzz_topology},
      {"iblinkinfo", fuzz_topology},    {"pair_table", fuzz_pair_table},
      {"all_pairs", fuzz_all_pairs},    {"trace", fuzz_trace}};
  const char* const name = std::getenv("FUZZ_TARGET");
  return targets.at(name == nullptr ? "" : name);
}

}  // namespace
}  // namespace mpitwin

// The OTF2 library asks malloc for whatever a file states, and leaks when it gives up. Our own
// memory comes from `new`, which still ends the run if it fails.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=1024:print_suppressions=0";
}
extern "C" const char* __lsan_default_suppressions() { return "leak:libopen-trace-format2"; }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const mpitwin::Target target = mpitwin::chosen_target();
  try {
    target({data, size});
  } catch (const mpitwin::InputError&) {
    return 0;
  }
  return 0;
}

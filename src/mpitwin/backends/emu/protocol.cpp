#include "mpitwin/backends/emu/protocol.hpp"

#include <sched.h>

#include <nlohmann/json.hpp>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"

namespace mpitwin::emulation {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, name, alias, address, parent, rate, delay, backbone_rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, nodes, queue, window)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, network, command, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, bytes, drops, retransmissions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, failure, has_netem, up, down, samples, starved_samples,
                                   peak_rate)

std::string encode(const Request& request) {
  // JSON holds only UTF-8, and a program's arguments may be any bytes.
  Request encoded = request;
  for (std::string& word : encoded.command) word = percent_encode(word);
  return nlohmann::json(encoded).dump();
}

std::string encode(const Report& report) { return nlohmann::json(report).dump(); }

Request decode_request(std::string_view text) {
  auto request = nlohmann::json::parse(text).get<Request>();
  for (std::string& word : request.command) word = percent_decode(word);
  return request;
}

Report decode_report(std::string_view text) { return nlohmann::json::parse(text).get<Report>(); }

Run emulate(const Request& request, const std::map<std::string, std::string>& environment,
            const process::Watch& watch) {
  const auto helper = process::find_sibling("mpitwin-emu");
  if (!helper) throw InputError("the emulated cluster needs mpitwin-emu beside this program");

  Run run;
  process::Watch filtered = watch;
  filtered.on_output = [&](std::string_view line) {
    // The command's last line may have no end, and then the report follows on it.
    const std::size_t marker = line.find(report_marker);
    if (marker != 0) watch.on_output(line.substr(0, marker));
    if (marker != line.npos) run.report = decode_report(line.substr(marker + report_marker.size()));
  };
  run.exit = process::run({{*helper}, environment, encode(request)}, filtered);
  if (run.report && !run.report->failure.empty()) throw InputError(run.report->failure);
  return run;
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace mpitwin::emulation

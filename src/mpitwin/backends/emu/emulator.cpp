#include "mpitwin/backends/emu/emulator.hpp"

#include <sched.h>

#include "mpitwin/base/error.hpp"

namespace mpitwin::emulation {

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

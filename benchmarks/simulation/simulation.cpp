// A broadcast and allreduce study (8 B and 256 KiB, three repetitions) through `mpitwin run`,
// beside the same study as a plain MPI program under stock smpirun.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <future>

#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"

namespace {

using namespace mpitwin;
using Words = std::vector<std::string>;

/// PSS, which counts shared pages once, of the descendants of `pid`.
double memory_below(const std::string& pid) {
  double bytes = 0;
  std::error_code ended;
  for (std::filesystem::directory_iterator task("/proc/" + pid + "/task", ended), end;
       !ended && task != end; task.increment(ended)) {
    std::ifstream children(task->path() / "children");
    for (std::string child; children >> child;) {
      std::ifstream rollup("/proc/" + child + "/smaps_rollup");
      for (std::string word; rollup >> word;) {
        if (double kibibytes = 0; word == "Pss:" && rollup >> kibibytes) bytes += 1024 * kibibytes;
      }
      bytes += memory_below(child);
    }
  }
  return bytes;
}

std::string output_of(const Words& command) {
  const process::Captured run = process::capture({command});
  if (!run.exit.succeeded())
    throw RunError(command.front() + " " + run.exit.describe() + ": " + run.errors);
  return run.output;
}

void run_and_weigh(benchmark::State& state, const Words& command) {
  double peak = 0;
  for ([[maybe_unused]] auto _ : state) {
    auto running = std::async(std::launch::async, output_of, command);
    // Reading the page tables takes time from the job, so long jobs are read less often.
    for (auto wait = std::chrono::milliseconds(20);
         running.wait_for(wait) != std::future_status::ready; wait += wait / 10) {
      peak = std::max(peak, memory_below(std::to_string(getpid())));
    }
    running.get();
  }
  state.counters["PSS_MB"] = peak / 1e6;
}

/// One cluster, and the two ways to run the study on it.
class Study {
 public:
  explicit Study(std::int64_t ranks, std::string_view config = "")
      : ranks_(std::to_string(ranks)),
        platform_(fmt::format(R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">{}
  <cluster id="c" prefix="n" suffix="" radical="0-{}" speed="1Gf" bw="12.5GBps" lat="1us"/>
</platform>)",
                              config, ranks - 1)) {}

  Words ours() const {
    return {process::find_sibling("../../bin/mpitwin").value(),
            "run",
            scenario_.path(),
            "--platform",
            platform_.path(),
            "--out",
            "/dev/stdout"};
  }

  Words plain(const Words& options = {}) const {
    Words words{"smpirun", "-np", ranks_, "-platform", platform_.path()};
    words.insert(words.end(), options.begin(), options.end());
    words.push_back(process::find_sibling("plain_study").value());
    return words;
  }

 private:
  std::string ranks_;
  process::MemoryFile platform_;
  process::MemoryFile scenario_{R"([[kernel]]
    name = "collective"
    patterns = ["broadcast", "allreduce"]
    sizes = [8, "256KiB"]
    repetitions = 3)"};
};

void mpitwin_run(benchmark::State& state) {
  const Study study(state.range());
  run_and_weigh(state, study.ours());
}

void stock_smpirun(benchmark::State& state) {
  const Study study(state.range());
  run_and_weigh(state, study.plain());
}

/// How far our times are from the plain program's on the same network model.
void same_times(benchmark::State& state) {
  // With a factor of the platform's own, mpitwin too charges SMPI's 16 bytes a message.
  const Study study(state.range(),
                    R"(<config><prop id="network/bandwidth-factor" value="1"/></config>)");
  Words plain = study.plain({"--cfg=network/model:CM02", "--cfg=network/crosstraffic:0",
                             "--cfg=network/TCP-gamma:0", "--cfg=smpi/simulate-computation:no",
                             "--cfg=smpi/wtime:0"});
  plain.emplace_back("aligned");
  double worst = 0;
  for ([[maybe_unused]] auto _ : state) {
    const results::Result ours = results::from_json(output_of(study.ours()), "the result");
    const std::string theirs = output_of(plain);
    for (const results::Series& series : ours.series) {
      const std::string label = fmt::format("{} {} ", series.key.variant, series.key.bytes);
      const double time = std::stod(theirs.substr(theirs.find(label) + label.size()));
      worst = std::max(worst, std::abs(series.merged().median() / time - 1));
    }
  }
  state.counters["worst_difference"] = worst;
}

void once(benchmark::internal::Benchmark* run) {
  run->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK(mpitwin_run)->Arg(1024)->Arg(4096)->Arg(16384)->Apply(once);
BENCHMARK(stock_smpirun)->Arg(1024)->Arg(4096)->Apply(once);
BENCHMARK(same_times)->Arg(1024)->Apply(once);

}  // namespace

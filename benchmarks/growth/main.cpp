// How CPU time and peak memory grow with ten times the input, for each reader and the commands.
//   growth_benchmark MPITWIN [ROUNDS [PART-OF-A-CASE'S-NAME...]]
// Exits 1 if anything grows more than twice as fast as its input.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <vector>

#include "inputs.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/scenario/scenario.hpp"

namespace mpitwin {
namespace {

struct Case {
  std::string name;
  std::string (*input)(int size);
  int size = 0;
  /// mpitwin's arguments, in which IN stands for the input, and EACH for `size` small ones.
  std::string command;
};

std::vector<Case> all_cases() {
  const std::string import = "import IN --out out";
  const std::string check = "platform check IN";
  return {{"import OSU", inputs::osu, 500, import},
          {"import IMB", inputs::imb, 500, import},
          {"import job log", inputs::job_log, 500, import},
          {"import nccl-tests", inputs::nccl, 200, import},
          {"import perftest", inputs::perftest, 500, import},
          {"import GPCNeT", inputs::gpcnet, 2'000, import},
          {"import NetPIPE", inputs::netpipe, 5'000, import},
          {"import Netgauge", inputs::netgauge, 50'000, import},
          {"import SimGrid CSV", inputs::simgrid_calibration, 20'000, import},
          {"import table", inputs::table, 5'000, import},
          {"import many files", inputs::osu_job, 200, "import EACH --out out"},
          {"show result", inputs::result, 2'000, "show IN"},
          {"calibrate result", inputs::result, 2'000, "calibrate IN --out out"},
          {"validate result", inputs::result, 2'000, "validate IN IN"},
          {"report result", inputs::result, 2'000, "report IN --out out"},
          {"calibrate cluster", inputs::cluster_result, 5'000, "calibrate IN --out out"},
          {"validate cluster", inputs::cluster_result, 5'000, "validate IN IN"},
          {"report cluster", inputs::cluster_result, 5'000, "report IN --out out"},
          {"calibrate --topology", inputs::slurm, 5'000, "calibrate osu --topology IN --out out"},
          {"check topology.conf", inputs::slurm, 10'000, check},
          {"check DOT", inputs::dot, 5'000, check},
          {"check XML", inputs::simgrid_xml, 5'000, check},
          {"read XML graph", inputs::simgrid_graph, 2'000, "platform hosts IN"},
          {"check ibnetdiscover", inputs::ibnetdiscover, 5'000, check},
          {"check port listing", inputs::ib_ports, 5'000, check},
          {"check iblinkinfo", inputs::iblinkinfo, 5'000, check},
          {"check topology.yaml", inputs::slurm_yaml, 5'000, check},
          {"check host file", inputs::host_file, 10'000, check},
          {"convert to XML", inputs::slurm, 5'000, "platform convert IN --out out.xml"},
          {"convert to DOT", inputs::simgrid_xml, 5'000, "platform convert IN --out out.dot"},
          {"draw", inputs::slurm, 5'000, "platform draw IN --out out"},
          {"route on a twin", inputs::twin, 5'000, "platform route IN node-0 node-99"},
          {"model predict", inputs::model, 5'000, "model predict IN node-0 node-99 8"},
          {"model infer", inputs::pair_times, 100'000, "model infer IN --out out.dot"},
          {"diagnose all pairs", inputs::pair_times, 20'000, "diagnose IN"},
          {"scenario", inputs::scenario, 45, ""}};
}

struct Usage {
  double seconds = 0;
  double megabytes = 0;
};

/// Even the inputs are made in a child, because a child's peak memory starts at its parent's.
Usage in_a_child(const std::function<void()>& work) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  int status = -1;
  rusage used{};
  wait4(child, &status, 0, &used);
  if (status != 0) throw RunError("it failed: " + read_file("errors"));
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {seconds(used.ru_utime) + seconds(used.ru_stime),
          static_cast<double>(used.ru_maxrss) * 1024 / 1e6};
}

void write_input(const Case& tried, int size) {
  if (tried.command.find("EACH") == std::string::npos)
    return write_file(std::to_string(size), tried.input(size));
  for (int i = 0; i < size; ++i) write_file(std::to_string(i), tried.input(i));
}

void become(const std::string& program, std::string_view command, int size) {
  std::vector<std::string> words{program};
  for (const std::string_view word : words_of(command)) {
    for (int i = 0; word == "EACH" && i < size; ++i) words.push_back(std::to_string(i));
    if (word != "EACH") words.emplace_back(word == "IN" ? std::to_string(size) : word);
  }
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  if (std::freopen("output", "w", stdout) != nullptr &&
      std::freopen("errors", "w", stderr) != nullptr)
    execv(program.c_str(), arguments.data());
  _exit(127);
}

/// A scenario is at most 32 KiB, which any command's start-up would hide.
void load_many_times(const std::string& input) {
  std::vector<scenario::Scenario> kept(300);
  for (scenario::Scenario& each : kept) each = scenario::load(input);
}

/// The two sizes take turns, and the median over the rounds counts. Start-up is left in the
/// figures, and taken out of the growth.
bool grows_in_step(const Case& tried, const std::string& program, int rounds, Usage start_up) {
  const std::array sizes{tried.size, 10 * tried.size};
  in_a_child([&] {
    for (const int size : sizes) write_input(tried, size);
  });
  if (tried.command.empty()) start_up = in_a_child([] {});
  std::array<std::vector<double>, 2> seconds;
  std::array<Usage, 2> usual;
  for (int turn = 0; turn < 2 * rounds; ++turn) {
    const auto side = static_cast<std::size_t>(turn % 2);
    usual[side] = in_a_child([&] {
      tried.command.empty() ? load_many_times(std::to_string(sizes[side]))
                            : become(program, tried.command, sizes[side]);
    });
    seconds[side].push_back(usual[side].seconds);
    usual[side].seconds = stats::median(seconds[side]);
  }
  const auto growth = [&](double Usage::*part) {
    return (usual[1].*part - start_up.*part) / (usual[0].*part - start_up.*part);
  };
  fmt::print("{:<21}{:>8}{:>8.3f}{:>8.3f}{:>7.1f}x{:>8.1f}{:>8.1f}{:>7.1f}x\n", tried.name,
             tried.size, usual[0].seconds, usual[1].seconds, growth(&Usage::seconds),
             usual[0].megabytes, usual[1].megabytes, growth(&Usage::megabytes));
  return std::max(growth(&Usage::seconds), growth(&Usage::megabytes)) < 20;
}

ExitStatus measure(const std::string& program, int rounds, const std::vector<std::string>& wanted) {
  write_file("osu", inputs::osu(1));
  write_file("errors", "");
  const auto start_and_end = [&] { become(program, "--version", 0); };
  in_a_child(start_and_end);
  const Usage start_up = in_a_child(start_and_end);
  fmt::print("start-up: {:.3f} s, {:.1f} MB\n", start_up.seconds, start_up.megabytes);
  fmt::print("{:<21}{:>8}{:>8}{:>8}{:>8}{:>8}{:>8}{:>8}\n", "case", "size", "CPU s", "at 10x",
             "growth", "MB", "at 10x", "growth");
  bool all_in_step = true;
  for (const Case& tried : all_cases()) {
    const auto names_it = [&](const std::string& part) {
      return tried.name.find(part) != std::string::npos;
    };
    if (wanted.empty() || std::ranges::any_of(wanted, names_it))
      all_in_step &= grows_in_step(tried, program, rounds, start_up);
  }
  return all_in_step ? exit_done : exit_no;
}

}  // namespace
}  // namespace mpitwin

int main(int argc, char** argv) {
  namespace fs = std::filesystem;
  int status = mpitwin::exit_run_failed;
  try {
    const auto rounds = argc > 2 ? mpitwin::parse_integer(argv[2]).value_or(0) : 3;
    if (argc < 2 || rounds < 1)
      throw mpitwin::InputError("usage: growth_benchmark MPITWIN [ROUNDS [CASE...]]");
    const std::string program = fs::canonical(argv[1]);
    const fs::path scratch = fs::temp_directory_path() / fmt::format("mpitwin-growth-{}", getpid());
    fs::create_directory(scratch);
    fs::current_path(scratch);
    status = mpitwin::measure(program, static_cast<int>(rounds),
                              {argv + std::min(argc, 3), argv + argc});
    fs::remove_all(scratch);
  } catch (const std::exception& error) {
    fmt::print(stderr, "growth_benchmark: {}\n", error.what());
  }
  return status;
}

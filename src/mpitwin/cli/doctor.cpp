#include <fmt/core.h>

#include "mpitwin/backends/launch/launch.hpp"
#include "mpitwin/backends/launch/programs.hpp"
#include "mpitwin/backends/mpi/slurm.hpp"
#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/cli/command.hpp"

namespace mpitwin::cli {
namespace {

/// Tries a small ping-pong, and prints the library that ran it or what stood in the way.
bool try_backend(launch::Backend backend) {
  scenario::Scenario trial = scenario::parse(
      "ranks = 2\ntimeout = 20\n[[kernel]]\nname = 'ping_pong'\nsizes = 8\nrepetitions = 5",
      "doctor");
  results::Result result;
  try {
    if (backend != launch::Backend::mpi)
      trial.platform = launch::shipped_file("platforms/two_racks.xml");
    result = launch::run(trial, {.backend = backend});
  } catch (const std::runtime_error& error) {
    result.failure = error.what();
  }
  const std::string& library = result.provenance.mpi_library;
  fmt::print("{}    {}\n", launch::name_of(backend),
             result.is_complete() ? "works: " + library.substr(0, library.find(','))
                                  : "does not work: " + result.failure);
  return result.is_complete();
}

ExitStatus examine_machine() {
  bool any_works = false;
  for (const auto backend : {launch::Backend::sim, launch::Backend::mpi, launch::Backend::emu}) {
    any_works |= try_backend(backend);
  }
  fmt::print("slurm  {}\n", launch::slurm::in_allocation()
                                ? "in an allocation: run and twin use its nodes through srun"
                            : process::find_on_path("sbatch")
                                ? "sbatch is here: sweep --slurm submits through it"
                                : "sbatch is not on PATH; only sweep --slurm needs it");
  return any_works ? exit_done : exit_no;
}

}  // namespace

void add_doctor(Command& root) {
  root.subcommand("doctor", "Try each back end, and say how to get those that are missing",
                  "mpitwin doctor")
      .action(examine_machine);
}

}  // namespace mpitwin::cli

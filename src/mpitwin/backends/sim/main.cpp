#include <cstdio>
#include <exception>

#include "mpitwin/backends/sim/memory_guard.hpp"
#include "mpitwin/backends/sim/progress.hpp"
#include "mpitwin/backends/sim/simulate.hpp"
#include "mpitwin/base/error.hpp"

int main(int argc, char** argv) {
  namespace simulator = mpitwin::simulator;
  try {
    simulator::guard_address_space();
    const simulator::Options options = simulator::parse_options({argv + 1, argv + argc});
    simulator::watch_progress(options.count_marker);
    return simulator::simulate(options);
  } catch (const mpitwin::InputError& error) {
    std::fprintf(stderr, "mpitwin-sim: %s\n", error.what());
    return mpitwin::exit_bad_input;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpitwin-sim: %s\n", error.what());
    return mpitwin::exit_run_failed;
  }
}

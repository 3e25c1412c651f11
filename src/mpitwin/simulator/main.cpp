#include <cstdio>
#include <exception>

#include "mpitwin/base/error.hpp"
#include "mpitwin/simulator/simulate.hpp"

int main(int argc, char** argv) {
  try {
    return mpitwin::simulator::simulate(mpitwin::simulator::parse_options({argv + 1, argv + argc}));
  } catch (const mpitwin::InputError& error) {
    std::fprintf(stderr, "mpitwin-sim: %s\n", error.what());
    return mpitwin::exit_bad_input;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mpitwin-sim: %s\n", error.what());
    return mpitwin::exit_run_failed;
  }
}

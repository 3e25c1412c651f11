#include "mpitwin/base/pulse.hpp"

#include <fstream>

#include "mpitwin/base/this_process.hpp"

namespace mpitwin {

void pulse() {
  static std::ofstream file(environment_value(pulse_variable), std::ios::app);
  file << '.' << std::flush;
}

}  // namespace mpitwin

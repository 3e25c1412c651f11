#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace mpitwin {

struct Undecorated {
  /// Line for line, so that messages can name the lines of the original.
  std::string text;
  /// The indices of its lines. Where labels tell several writers apart, each one's are together.
  std::vector<std::size_t> order;
};

/// What a program printed, without what launchers, shells and loggers put around it: colours, time
/// stamps, and the labels of srun, mpirun, Hydra, PALS and pdsh. Text that only resembles those,
/// such as a key in YAML, a port in brackets or a table's column of dates, stays.
Undecorated undecorate(std::string_view text);

}  // namespace mpitwin

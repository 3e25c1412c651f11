#pragma once

#include <string>

#include "mpitwin/results/result.hpp"

namespace mpitwin::calibrate {

struct Input {
  /// Names it in messages.
  std::string file;
  results::Result result;
};

}  // namespace mpitwin::calibrate

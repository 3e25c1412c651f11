#pragma once

#include "mpitwin/kernels/kernel.hpp"

namespace mpitwin::kernels::ping_pong {

struct Study {
  std::vector<int> pair;
  std::vector<Bytes> sizes;
  std::vector<std::string> metrics;
  Repetitions repetitions;
};

}  // namespace mpitwin::kernels::ping_pong

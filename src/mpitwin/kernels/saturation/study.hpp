#pragma once

#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/plan/pairs/saturation.hpp"

namespace mpitwin::kernels::saturation {

struct Study {
  std::vector<plan::SaturationTest> tests;
  bool knows_hierarchy = false;
  Bytes largest_message = 0;
  Repetitions repetitions;
};

}  // namespace mpitwin::kernels::saturation

#pragma once

#include <string>
#include <vector>

#include "mpitwin/analysis/calibrate/input.hpp"

namespace mpitwin::calibrate {

/// A twin has one kind of message. So this keeps the plain ping-pongs and streams or, if there is
/// no plain ping-pong, makes plain those under the first one's conditions, such as device buffers
/// or RDMA writes. It notes what it took and what it left out.
std::vector<Input> under_like_conditions(std::vector<Input> inputs,
                                         std::vector<std::string>& notes);

}  // namespace mpitwin::calibrate

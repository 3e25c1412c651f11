#pragma once

namespace mpitwin {

/// Names a file whose growth tells the parent that a silent child is not stuck.
constexpr const char* pulse_variable = "MPITWIN_PULSE";

/// Adds a byte to that file, if there is one.
void pulse();

}  // namespace mpitwin

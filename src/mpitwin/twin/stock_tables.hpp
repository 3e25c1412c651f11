#pragma once

#include <functional>
#include <string>

#include "mpitwin/twin/twin.hpp"

/// SMPI's tables of factors and overheads, which a twin carries for stock smpirun.
namespace mpitwin::twin {

/// The value of a SimGrid option, or its default.
using OptionText = std::function<std::string(const char* name)>;

bool has_factor_tables(const OptionText& option);
/// Whether they still say what calibration wrote, which is the first level, or say nothing.
bool tables_describe(const Level& level, const OptionText& option);

}  // namespace mpitwin::twin

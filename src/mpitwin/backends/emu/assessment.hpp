#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpitwin/backends/emu/network.hpp"
#include "mpitwin/backends/emu/protocol.hpp"
#include "mpitwin/results/result.hpp"

/// How far an emulated run can be trusted.
namespace mpitwin::emulation {

/// For a result's provenance.
std::map<std::string, std::string> recorded_settings(const Plan& plan, const Report& report);

/// The slowdown, what could not be emulated, dropped packets, and whether the CPUs kept up.
std::vector<results::Note> assess(const Plan& plan, const Report& report);

/// A row for each link, with its rate and its counters.
results::Table link_table(const Network& network, const Report& report);

/// What all hosts together sent.
Bytes bytes_carried(const Network& network, const Report& report);

/// The least that must have gone between hosts for `launch` to hold the samples that it does.
Bytes bytes_implied(const results::Result& launch);

}  // namespace mpitwin::emulation

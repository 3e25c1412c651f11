#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mpitwin::simulator {

/// The command line of mpitwin-sim.
struct Options {
  std::string platform;
  /// One host name a rank.
  std::string hostfile;
  std::uint64_t seed = 1;
  /// Which launch this is, from 0. A twin's launches differ as the measured ones did.
  std::uint64_t launch = 0;
  /// SimGrid options as "name:value". They win over the platform's `<config>`.
  std::vector<std::string> settings;
  /// If set, this and the simulated time at the end are printed on standard error.
  std::string elapsed_marker;
  /// If set, this and the number of messages so far are printed there while that grows.
  std::string count_marker;
  /// The SMPI program and its arguments.
  std::vector<std::string> program;
};

/// `arguments` lacks the program's own name. Throws InputError, with the usage.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace mpitwin::simulator

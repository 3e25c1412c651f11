#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/backends/emu/network.hpp"
#include "mpitwin/backends/emu/protocol.hpp"
#include "mpitwin/backends/process/process.hpp"

/// What mpitwin-emu reads on standard input, and what it writes after its command's output.
namespace mpitwin::emulation {

struct Request {
  Network network;
  /// Runs on the launcher's node.
  std::vector<std::string> command;
  /// What these paths hold, as seen from inside the cluster.
  std::map<std::string, std::string> files;
};

/// What went in one direction over a node's link.
struct Traffic {
  Bytes bytes = 0;
  std::uint64_t drops = 0;
  /// The segments that a host's TCP sent again, whether or not a queue had dropped them.
  std::uint64_t retransmissions = 0;
};

struct Report {
  /// Why the cluster could not be built; empty if it was.
  std::string failure;
  bool has_netem = false;
  /// For each node.
  std::vector<Traffic> up;
  std::vector<Traffic> down;
  /// Tenths of a second between the first traffic and the last, and those short of CPU.
  int samples = 0;
  int starved_samples = 0;
  /// The most that all hosts together sent, over a tenth of a second.
  double peak_rate = 0;
};

/// Precedes the report, on the last line of output.
inline constexpr std::string_view report_marker = "@mpitwin-emu-report ";

std::string encode(const Request& request);
std::string encode(const Report& report);
Request decode_request(std::string_view text);
Report decode_report(std::string_view text);

// How the front end starts mpitwin-emu.

struct Run {
  process::Exit exit;
  /// There is none if the cluster was stopped.
  std::optional<Report> report;
};

/// Runs `request` in a cluster of its own. Throws InputError if this machine cannot build one.
Run emulate(const Request& request, const std::map<std::string, std::string>& environment,
            const process::Watch& watch);

/// The cores that this process may run on.
int usable_cores();

}  // namespace mpitwin::emulation

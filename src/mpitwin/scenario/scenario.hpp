#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/scenario/settings.hpp"

namespace mpitwin::scenario {

/// One `[[kernel]]` table. The kernel itself reads and checks `settings`.
struct KernelRequest {
  std::string name;
  Settings settings;
};

/// One `[[fault]]` table: a link that carries `slowdown` times less than the platform says.
struct Fault {
  enum class Target { host, uplink };
  Target target = Target::host;
  /// The host whose link is slow, or the switch whose uplink is.
  std::string name;
  double slowdown = 1;
  Location where;
};

struct Scenario {
  /// A path, already resolved against the scenario's directory; empty if there is none.
  std::string platform;
  /// 0 leaves it to the launcher: every host of the platform, or two ranks without one.
  int ranks = 0;
  int ranks_per_host = 1;
  /// The order in which hosts are filled: "block" (the platform's own), "interleaved" (one from
  /// each leaf switch in turn) or "random". `hosts`, if given, is the order instead.
  std::string placement = "block";
  std::vector<std::string> hosts;
  /// On real machines: whether each rank is bound to a core, or left as its launcher started it.
  bool bind = true;
  std::uint64_t seed = 1;
  int launches = 1;
  /// Seconds without progress after which a run counts as hung.
  double timeout = 300;
  std::vector<Fault> faults;
  std::vector<KernelRequest> kernels;
};

/// `file` names the text in messages and anchors its relative paths. Each of `overrides` is
/// `key=value`: a top-level key, `KERNEL.key` for the kernels of that name, `kernel.N.key` for the
/// N-th from 0, or any other key for every kernel. Throws InputError.
Scenario parse(std::string_view toml, const std::string& file,
               const std::vector<std::string>& overrides = {});
Scenario load(const std::string& path, const std::vector<std::string>& overrides = {});

/// Text that `parse` reads back as the same scenario.
std::string to_toml(const Scenario& scenario);

/// As `to_toml`, but messages about the unpacked scenario still name the user's files and lines.
std::string pack(const Scenario& scenario);
Scenario unpack(std::string_view packed);

}  // namespace mpitwin::scenario

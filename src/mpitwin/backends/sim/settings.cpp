#include "mpitwin/backends/sim/settings.hpp"

#include <fmt/core.h>
#include <xbt/log.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <xbt/config.hpp>

#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/base/error.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/twin/stock_tables.hpp"

namespace mpitwin::simulator {
namespace {

namespace config = simgrid::config;
using seam::link_factor;

constexpr std::array overhead_tables{"smpi/os", "smpi/ois", "smpi/or"};
constexpr std::array link_factors{"network/latency-factor", "network/bandwidth-factor"};

std::string option_text(const char* name) { return config::get_value<std::string>(name); }

[[noreturn]] void refuse_option(std::string_view option, std::string_view reason) {
  throw InputError(fmt::format("the SimGrid option {} {}", option, reason));
}

/// SimGrid's own defaults describe an old Ethernet and make runs unrepeatable. These yield to the
/// platform's `<config>` and to the command line.
void set_exact_defaults() {
  config::set_default<std::string>("smpi/lat-factor", "0:1");
  config::set_default<std::string>("smpi/bw-factor", "0:1");
  // From 3.34 on, the host model would put its own default back.
  if (config::is_default("network/crosstraffic")) config::set_value("network/crosstraffic", false);
  config::set_default("network/TCP-gamma", 0.0);
  config::set_default("surf/precision", 1e-9);
  config::set_default("smpi/wtime", 0.0);
  config::set_default("smpi/test", 1e-7);
  config::set_default("smpi/iprobe", 1e-7);
  config::set_default("smpi/simulate-computation", false);
  config::set_default<std::string>("smpi/privatization", "dlopen");
  if (const std::string directory = environment_value("TMPDIR"); !directory.empty()) {
    config::set_default<std::string>("smpi/tmpdir", directory);
  }
}

void choose_plain_model() {
  const bool has_tables = twin::has_factor_tables(option_text);
  // Only the SMPI model and its heir read tables. Without any it is CM02, which takes our hooks.
  const bool has_own_network = option_text("host/model") == "ptask_L07";
  if (config::is_default("network/model") ? !has_own_network
                                          : option_text("network/model") == "SMPI")
    config::set_value<std::string>("network/model", has_tables ? "SMPI" : "CM02");
  const std::string model = option_text("network/model");
  const bool reads_tables = model == "SMPI" || model == "IB";
  if (has_tables && !reads_tables) {
    refuse_option("network/model:" + model,
                  "ignores smpi/lat-factor and smpi/bw-factor; leave it or them out");
  }
  for (const char* name : link_factors) {
    if (reads_tables && link_factor(name) != 1)
      refuse_option(name, "has no effect beside smpi/lat-factor and smpi/bw-factor; scale those");
  }
  if (model != "CM02" || has_own_network) seam::leave_factors_to_simgrid(reads_tables);
}

/// A twin's tables for stock smpirun give way to its hooks.
void hand_over_to_hooks(const LoadedTwin& loaded) {
  const auto require = [](const char* name, std::initializer_list<std::string_view> allowed) {
    if (config::is_default(name) || std::ranges::count(allowed, option_text(name)) > 0) return;
    refuse_option(fmt::format("{}:{}", name, option_text(name)),
                  "would switch off this platform's twin or queues; leave it out");
  };
  require("network/model", {"CM02", "SMPI"});
  require("host/model", {"default", "compound"});
  if (loaded.twin.queues) require("network/optim", {"Lazy"});
  config::set_value<std::string>("network/model", "CM02");

  const std::vector<twin::Level>& levels = loaded.twin.levels;
  constexpr std::string_view advice =
      "scale its links with network/latency-factor or network/bandwidth-factor";
  if (levels.empty()) {
    if (!twin::has_factor_tables(option_text)) return;
    refuse_option("smpi/lat-factor or smpi/bw-factor",
                  fmt::format("has no effect on a platform with queues; {}", advice));
  }
  if (!twin::tables_describe(levels.front(), option_text)) {
    refuse_option("smpi/lat-factor, smpi/bw-factor, smpi/os, smpi/ois or smpi/or",
                  fmt::format("contradicts the twin's own times; leave these as calibration wrote "
                              "them, and {}",
                              advice));
  }
  for (const char* table : overhead_tables) {
    for (const topology::Host& host : loaded.platform.hosts()) {
      if (host.props.contains(table))
        refuse_option(table, fmt::format("of host '{}' has no effect on a twin", host.name));
    }
    config::set_value<std::string>(table, "0:0:0");  // SimGrid would copy it for each host
  }
  xbt_log_control_set("smpi_host.thres:error");  // each host would warn of the callbacks
}

}  // namespace

void settle_options(const std::optional<LoadedTwin>& loaded) {
  set_exact_defaults();
  for (const char* name : link_factors) {
    if (const double factor = link_factor(name); !std::isfinite(factor) || factor <= 0)
      refuse_option(name, "must be above 0");
  }
  if (loaded) {
    hand_over_to_hooks(*loaded);
  } else {
    choose_plain_model();
  }
}

}  // namespace mpitwin::simulator

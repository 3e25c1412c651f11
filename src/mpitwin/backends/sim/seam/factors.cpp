// SimGrid refuses a callback beside network/latency-factor or network/bandwidth-factor, and 3.34
// merged SMPI's tables into those two. So the factors are kept in options that it does not read.
#include <simgrid/forward.h>
#include <simgrid/version.h>

#include <array>
#include <cmath>
#include <memory>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <utility>
#include <xbt/config.hpp>

#include "mpitwin/backends/sim/seam/requests.hpp"
#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/topology/write.hpp"

#if SIMGRID_VERSION < 33400
#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#endif

namespace mpitwin::simulator::seam {
namespace {

namespace config = simgrid::config;

constexpr bool merges_tables = SIMGRID_VERSION >= 33400;

struct FactorOptions {
  const char* scale;
  const char* table;
  /// Where `scale` is kept.
  const char* kept;
};
constexpr std::array factor_options{
    FactorOptions{"network/latency-factor", "smpi/lat-factor", "mpitwin/latency-factor"},
    FactorOptions{"network/bandwidth-factor", "smpi/bw-factor", "mpitwin/bandwidth-factor"}};

std::string kept_as(std::string_view name) {
  for (const FactorOptions& options : factor_options) {
    if (name == options.scale) return options.kept;
  }
  return std::string(name);
}

std::string value_of(const std::string& name) { return config::get_value<std::string>(name); }

}  // namespace

void declare_factor_options() {
  for (const FactorOptions& options : factor_options) {
    config::declare_flag<std::string>(options.kept, options.scale, "1");
    // An option goes before an alias of the same name.
    if (merges_tables) config::declare_flag<std::string>(options.table, "A factor by size", "");
  }
}

std::string option_for(std::string_view name, std::string_view value) {
  return kept_as(topology::common_option_name(std::string(name), value));
}

std::string with_factors_diverted(std::string platform) {
  for (const FactorOptions& options : factor_options) {
    for (const std::string_view name : {options.scale, options.table}) {
      for (auto at = platform.find(name); at != std::string::npos;
           at = platform.find(name, at + 1)) {
        const std::size_t tag = platform.rfind('<', at) + 1;
        if (platform.compare(tag, 4, "prop") != 0) continue;
        // Only its value can have the colon that makes a table.
        const std::string diverted =
            option_for(name, platform.substr(tag, platform.find('>', at) - tag));
        platform.replace(at, name.size(), diverted);
      }
    }
  }
  return platform;
}

double link_factor(const char* name) {
  return parse_number(trim(value_of(kept_as(name)))).value_or(NAN);
}

void leave_factors_to_simgrid(bool model_reads_tables) {
  for (const FactorOptions& options : factor_options) {
    if (model_reads_tables && merges_tables) {
      config::set_as_string(options.scale, value_of(options.table));
    } else if (!config::is_default(options.kept)) {
      config::set_as_string(options.scale, value_of(options.kept));
    }
  }
}

void set_factors(const Factor& bandwidth, const Factor& latency) {
  if (auto watcher = std::exchange(flow_watcher, nullptr)) {
    const auto latest = std::make_shared<double>();
    return set_factors([=](const auto&... flow) { return *latest = bandwidth(flow...); },
                       [=](const auto&... flow) {
                         const double factor = latency(flow...);
                         watcher(flow..., *latest, factor);
                         return factor;
                       });
  }
  const auto without_zones = [](const Factor& factor) {
    return [factor](double size, auto from, auto to, const Links& links, const auto& /*zones*/) {
      return factor(size, from, to, links);
    };
  };
  const simgrid::s4u::NetZone* const root =
      simgrid::s4u::Engine::get_instance()->get_netzone_root();
#if SIMGRID_VERSION < 33400
  root->get_network_model()->set_bw_factor_cb(without_zones(bandwidth));
  root->get_network_model()->set_lat_factor_cb(without_zones(latency));
#else
  root->set_bandwidth_factor_cb(without_zones(bandwidth));
  root->set_latency_factor_cb(without_zones(latency));
#endif
}

}  // namespace mpitwin::simulator::seam

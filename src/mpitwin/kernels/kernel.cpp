#include "mpitwin/kernels/kernel.hpp"

#include <fmt/core.h>

#include <map>

#include "mpitwin/base/text.hpp"
#include "mpitwin/kernels/collective/run.hpp"
#include "mpitwin/kernels/congestion/run.hpp"
#include "mpitwin/kernels/elastic/run.hpp"
#include "mpitwin/kernels/multicast/run.hpp"
#include "mpitwin/kernels/p2p_model/run.hpp"
#include "mpitwin/kernels/pair_latency/run.hpp"
#include "mpitwin/kernels/ping_pong/run.hpp"
#include "mpitwin/kernels/saturation/run.hpp"

namespace mpitwin::kernels {

Prepare find_kernel(const std::string& name, const Location& where) {
  const std::map<std::string, Prepare> all{
      {"collective", prepare_collective},     {"congestion", prepare_congestion},
      {"elastic", prepare_elastic},           {"multicast", prepare_multicast},
      {"pair_latency", prepare_pair_latency}, {"ping_pong", prepare_ping_pong},
      {"p2p_model", prepare_p2p_model},       {"saturation", prepare_saturation},
  };
  if (const auto found = all.find(name); found != all.end()) return found->second;

  std::vector<std::string> names;
  names.reserve(all.size());
  for (const auto& [known, prepare] : all) names.push_back(known);
  throw InputError(where, fmt::format("unknown kernel '{}'; did you mean '{}'? There are: {}", name,
                                      nearest(name, names), join(names, ", ")));
}

}  // namespace mpitwin::kernels

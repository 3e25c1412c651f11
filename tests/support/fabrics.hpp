#pragma once

#include <fmt/core.h>

#include <string>

namespace mpitwin::test {

/// A DOT file without values: hosts h0, h1... on leaves l0, l1..., each cabled to spines s0, s1...
inline std::string leaves_and_spines(int leaves, int hosts_per_leaf, int spines, int cables = 1) {
  std::string text = "digraph {\n";
  for (int host = 0; host < leaves * hosts_per_leaf; ++host)
    text += fmt::format("h{} -> l{}\n", host, host / hosts_per_leaf);
  for (int cable = 0; cable < leaves * spines * cables; ++cable)
    text += fmt::format("l{} -> s{}\n", cable / spines / cables, cable % spines);
  return text + "}\n";
}

/// Three groups of three routers of two hosts. Routers a0, a1, a2 are a clique, and so on.
inline std::string small_dragonfly() {
  std::string text = "graph {\n";
  for (const char group : {'a', 'b', 'c'}) {
    for (int router = 0; router < 3; ++router) {
      text += fmt::format("{{{0}{1}x {0}{1}y}} -- {0}{1}\n{0}{1} -- {0}{2}\n", group, router,
                          (router + 1) % 3);
    }
  }
  return text + "a1 -- b0; a2 -- c0; b2 -- c1 }\n";
}

}  // namespace mpitwin::test

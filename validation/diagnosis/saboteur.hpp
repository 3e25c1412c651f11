#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "blueprint.hpp"

namespace mpitwin::validation {

/// Plants faults in different places, each of a factor from 1.5 to 5.
class Saboteur {
 public:
  Saboteur(Blueprint& blueprint, Random& random) : blueprint_(blueprint), random_(random) {}

  /// Any fault that `diagnose` can name. The factor applies to the pairs that it affects.
  void plant_any();
  /// In the bandwidth, the latency or both of a host's link or a rack's uplink. The factor applies
  /// to that link.
  void plant_in_link();

  void slow_links(topology::Topology& cluster) const;

  /// The headlines that a diagnosis should have.
  std::set<std::string> culprits;
  /// What `read_rank_faults` reads.
  std::string rank_faults;

 private:
  struct SlowLink {
    std::string name;
    double narrowing = 1;
    double delay = 0;
  };

  double draw_factor();
  int fresh_host();
  void slow_down_host(int host, double narrowing, double delay);
  void slow_down_uplink(int rack, double narrowing, double delay);
  void slow_down_rack(int rack, double narrowing);
  void move_host(int host);
  void plant_slow_pair(int a, int b, double factor);
  void plant_in_rank(std::string_view kind, std::string_view headline, int host, double factor);

  Blueprint& blueprint_;
  Random& random_;
  std::set<int> used_hosts_;
  std::set<int> used_racks_;
  std::vector<SlowLink> slow_links_;
};

}  // namespace mpitwin::validation

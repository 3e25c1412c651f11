#pragma once

#include <string>

namespace mpitwin::kernels {

/// The part of a real machine that a rank may run on. Each text is a list such as "0-3,8": of CPUs
/// by Linux's numbers, and of the rest by hwloc's logical ones.
struct Seat {
  std::string cpus;
  std::string cores;
  /// Those of level 3.
  std::string caches;
  std::string numa_domains;
  std::string sockets;
  int cpu_count = 0;
  int core_count = 0;

  /// As one word, and back.
  std::string pack() const;
  static Seat unpack(std::string_view word);
};

/// What two ranks of one host are to each other, such as "two cores in different sockets".
std::string kind_of_pair(const Seat& a, const Seat& b);

}  // namespace mpitwin::kernels

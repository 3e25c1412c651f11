#include "mpitwin/kernels/seat.hpp"

#include <fmt/core.h>

#include "mpitwin/base/text.hpp"

namespace mpitwin::kernels {

std::string Seat::pack() const {
  return fmt::format("{}/{}/{}/{}/{}/{}/{}", cpus, cores, caches, numa_domains, sockets, cpu_count,
                     core_count);
}

Seat Seat::unpack(std::string_view word) {
  const std::vector<std::string_view> fields = split(word, '/');
  const auto text = [&fields](std::size_t i) { return std::string(fields.at(i)); };
  return {text(0), text(1), text(2), text(3), text(4), std::stoi(text(5)), std::stoi(text(6))};
}

std::string kind_of_pair(const Seat& a, const Seat& b) {
  if (a.core_count != 1 || b.core_count != 1) return "two ranks that may move between cores";
  if (a.cores == b.cores)
    return a.cpus == b.cpus ? "two ranks on one core" : "two threads of one core";
  if (a.sockets != b.sockets) return "two cores in different sockets";
  if (a.numa_domains != b.numa_domains) return "two cores of one socket, in different NUMA domains";
  if (a.caches != b.caches) return "two cores of one NUMA domain, with different L3 caches";
  return a.caches.empty() ? "two cores of one NUMA domain" : "two cores that share an L3 cache";
}

}  // namespace mpitwin::kernels

#include "mpitwin/backends/launch/side_by_side.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <semaphore>
#include <system_error>
#include <thread>
#include <vector>

#include "mpitwin/base/index.hpp"

namespace mpitwin::launch {

int usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void side_by_side(int count, int most, const std::function<void(int)>& work) {
  static std::counting_semaphore<> spare_cores(usable_cores() - 1);
  std::vector<std::exception_ptr> failures(at(count));
  std::atomic<int> next = 0;
  const auto work_on = [&] {
    for (int i = next++; i < count; i = next++) {
      try {
        work(i);
      } catch (...) {
        failures[at(i)] = std::current_exception();
        next = count;
      }
    }
  };
  std::vector<std::jthread> helpers;
  while (count_of(helpers) + 1 < std::min(count, most) && spare_cores.try_acquire()) {
    try {
      helpers.emplace_back([&work_on] {
        work_on();
        spare_cores.release();
      });
    } catch (const std::system_error&) {  // at a limit on threads, fewer do the work
      spare_cores.release();
      break;
    }
  }
  work_on();
  helpers.clear();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace mpitwin::launch

#include "mpitwin/backends/sim/stopwatch.hpp"

#include <dlfcn.h>
#include <xbt/xbt_os_time.h>

#include "mpitwin/backends/sim/progress.hpp"

namespace mpitwin::simulator {
namespace {

using TimerCall = void (*)(xbt_os_timer_t);

TimerCall simgrids_own(const char* name) {
  return reinterpret_cast<TimerCall>(dlsym(RTLD_NEXT, name));
}

TimerCall start_timer = simgrids_own("xbt_os_threadtimer_start");
TimerCall stop_timer = simgrids_own("xbt_os_threadtimer_stop");

}  // namespace

void time_ranks_by_the_wall_clock() {
  start_timer = xbt_os_walltimer_start;
  stop_timer = xbt_os_walltimer_stop;
}

}  // namespace mpitwin::simulator

// The dynamic linker prefers these to SimGrid's own.
void xbt_os_threadtimer_start(xbt_os_timer_t timer) {
  mpitwin::simulator::count_step();
  mpitwin::simulator::start_timer(timer);
}
void xbt_os_threadtimer_stop(xbt_os_timer_t timer) { mpitwin::simulator::stop_timer(timer); }

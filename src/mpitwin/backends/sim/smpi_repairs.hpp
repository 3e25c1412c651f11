#pragma once

namespace mpitwin::simulator {

/// SMPI 3.32 waits for n requests by waiting n times for any of them, in n² steps, and its default
/// collectives wait for one request a rank. From now on, long lists are waited for in their order.
/// That ends at the same simulated time, provided that completing a receive takes none.
void wait_for_requests_in_order();

}  // namespace mpitwin::simulator

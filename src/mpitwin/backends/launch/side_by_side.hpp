#pragma once

#include <functional>

namespace mpitwin::launch {

/// The CPUs that this process may run on.
int usable_cores();

/// Calls `work(i)` for each i below `count`: in their order, up to `most` at once, and on no more
/// cores than other such calls have left. After an exception none is begun, and that of the lowest
/// i is passed on.
void side_by_side(int count, int most, const std::function<void(int)>& work);

}  // namespace mpitwin::launch

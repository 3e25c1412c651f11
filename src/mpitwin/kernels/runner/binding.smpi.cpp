#include "mpitwin/kernels/runner/binding.hpp"

namespace mpitwin::runner {

Binding take_seat(const comm::Team& /*world*/, bool /*binds*/) { return {}; }

}  // namespace mpitwin::runner

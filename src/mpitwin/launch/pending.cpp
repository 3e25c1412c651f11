#include "mpitwin/launch/job.hpp"

namespace mpitwin::launch {

[[gnu::weak]] Outcome run_on_emu(const Job&, const Options&, const process::Watch&) {
  throw InputError("the emulated back end is not built yet");
}

}  // namespace mpitwin::launch

#pragma once

#include <smpi/smpi.h>

namespace mpitwin::simulator {

/// Whether a message from `buffer` needs no bytes, as all ranks share that memory.
bool is_shared_payload(const void* buffer, MPI_Datatype type);

}  // namespace mpitwin::simulator

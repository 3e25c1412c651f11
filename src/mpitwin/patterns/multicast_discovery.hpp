#pragma once

#include <mpi.h>

#include <string>

#include "mpitwin/plan/multicast/network.hpp"

namespace mpitwin::patterns {

/// Collective over `comm`: which host each rank runs on, laid over the platform that rank 0 reads
/// from `platform_file`, if that is not empty. Throws InputError on every rank or on none.
plan::MulticastNetwork discover_network(MPI_Comm comm, const std::string& platform_file);

}  // namespace mpitwin::patterns

// SMPI copies each eager message until it is received, even out of a buffer that ranks share and
// whose content thus means nothing. Here such a message is given a size, and no bytes.
#include <cstdlib>
#include <unordered_set>
#include <vector>

#include "mpitwin/backends/sim/seam/seam.hpp"
#include "mpitwin/backends/sim/seam/smpi_internals.hpp"

#define MPITWIN_SET_SOURCE "_ZN7simgrid6kernel8activity8CommImpl12set_src_buffEPhm"
#define MPITWIN_COPY_PAYLOAD \
  "_Z30smpi_comm_copy_buffer_callbackPN7simgrid6kernel8activity8CommImplEPvm"

namespace mpitwin::simulator::seam {

using Transfer = simgrid::kernel::activity::CommImpl;

Transfer* set_source(Transfer* transfer, void* buffer,
                     std::size_t bytes) __asm__(MPITWIN_SET_SOURCE);

namespace {

/// Stand-ins for the payloads in flight: without any, a receiver would not learn the size.
std::unordered_set<void*> stand_ins;

}  // namespace

bool is_shared_payload(const void* buffer, MPI_Datatype type) {
  // Those that are sent as they lie, and that our kernels use.
  const bool is_plain = type == MPI_BYTE || type == MPI_UNSIGNED_CHAR || type == MPI_UNSIGNED;
  std::vector<std::pair<std::size_t, std::size_t>> private_blocks;
  std::size_t offset = 0;
  return is_plain && smpi_is_shared(buffer, private_blocks, &offset) != 0 && private_blocks.empty();
}

Transfer* set_source(Transfer* transfer, void* buffer, std::size_t bytes) {
  static const auto original = simgrids_own(&set_source, MPITWIN_SET_SOURCE);
  if (buffer == nullptr && bytes > 0) {
    buffer = *stand_ins.insert(std::malloc(1)).first;
  } else if (!stand_ins.empty()) {
    stand_ins.erase(buffer);  // SimGrid frees that of a cancelled message itself
  }
  return original(transfer, buffer, bytes);
}

}  // namespace mpitwin::simulator::seam

void smpi_comm_copy_buffer_callback(mpitwin::simulator::seam::Transfer* comm, void* buff,
                                    size_t buff_size) {
  static const auto original =
      mpitwin::simulator::seam::simgrids_own(&smpi_comm_copy_buffer_callback, MPITWIN_COPY_PAYLOAD);
  if (mpitwin::simulator::seam::stand_ins.erase(buff) == 0) return original(comm, buff, buff_size);
  std::free(buff);
}

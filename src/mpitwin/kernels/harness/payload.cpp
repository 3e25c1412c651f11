#include "mpitwin/kernels/harness/payload.hpp"

#include <algorithm>
#include <cstring>

#include "mpitwin/base/random.hpp"
#include "mpitwin/comm/backend.hpp"

namespace mpitwin::harness {

Payload::Payload(Bytes bytes, bool folded)
    : storage_(folded ? 0 : bytes),
      bytes_(folded ? comm::folded_memory(bytes + 1).first(bytes) : storage_) {}

void Payload::fill(std::uint64_t stamp, Bytes offset, Bytes length) {
  if (is_folded()) return;
  Random random(stamp);
  for (Bytes done = 0; done < length; done += sizeof stamp) {
    const std::uint64_t word = random.next();
    std::memcpy(&storage_[offset + done], &word, std::min(sizeof word, length - done));
  }
}

bool Payload::holds(std::uint64_t stamp, Bytes offset, Bytes length) const {
  if (is_folded()) return true;
  Random random(stamp);
  for (Bytes done = 0; done < length; done += sizeof stamp) {
    const std::uint64_t word = random.next();
    if (std::memcmp(data() + offset + done, &word, std::min(sizeof word, length - done)) != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace mpitwin::harness

#include "mpitwin/base/error.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/kernels/harness/channel.hpp"

#ifdef MPITWIN_HAS_SHMEM

#include <shmem.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace mpitwin::harness {
namespace {

void start_shmem() {
  shmem_init();  // calls after the first do nothing
  // Open MPI 4 shuts OpenSHMEM down at exit, and crashes there, since MPI_Finalize has unloaded
  // code that it needs. Handlers run in reverse, so this one ends the process first.
  on_exit(
      [](int status, void* /*argument*/) {
        std::fflush(nullptr);
        std::_Exit(status);
      },
      nullptr);
}

class ShmemChannel final : public Channel {
 public:
  ShmemChannel(MPI_Comm comm, Bytes bytes) : comm_(comm) {
    start_shmem();
    arrivals_ = static_cast<long*>(shmem_malloc(cache_line + bytes));
    if (arrivals_ == nullptr) {
      throw RunError("OpenSHMEM's heap has no room for a message of " + format_bytes(bytes) +
                     "; raise SHMEM_SYMMETRIC_SIZE");
    }
    inbox_ = {reinterpret_cast<std::byte*>(arrivals_) + cache_line, bytes};
  }
  ShmemChannel(const ShmemChannel&) = delete;
  ShmemChannel& operator=(const ShmemChannel&) = delete;
  ~ShmemChannel() override {
    if (std::uncaught_exceptions() == 0) shmem_free(arrivals_);  // it waits for every rank
  }

  void connect(int peer) override {
    peer_ = peer;
    *arrivals_ = sent_ = received_ = 0;
    // A put needs no receiver, so it could land while the peer still talks to another.
    MPI_Sendrecv(nullptr, 0, MPI_BYTE, peer, 0, nullptr, 0, MPI_BYTE, peer, 0, comm_,
                 MPI_STATUS_IGNORE);
  }
  void send(std::span<const std::byte> message) override {
    if (!message.empty()) shmem_putmem(inbox_.data(), message.data(), message.size(), peer_);
    shmem_fence();
    shmem_long_p(arrivals_, ++sent_, peer_);
  }
  void receive() override { shmem_long_wait_until(arrivals_, SHMEM_CMP_GE, ++received_); }
  std::span<std::byte> inbox() override { return inbox_; }

 private:
  static constexpr std::size_t cache_line = 64;

  MPI_Comm comm_;
  long* arrivals_ = nullptr;
  std::span<std::byte> inbox_;
  int peer_ = 0;
  long sent_ = 0;
  long received_ = 0;
};

}  // namespace

std::unique_ptr<Channel> shmem_channel(const comm::Team& world, Bytes bytes) {
  return std::make_unique<ShmemChannel>(world.comm(), bytes);
}

std::string why_no_shmem() { return {}; }

}  // namespace mpitwin::harness

#else

namespace mpitwin::harness {

std::unique_ptr<Channel> shmem_channel(const comm::Team& /*world*/, Bytes /*bytes*/) {
  throw RunError(why_no_shmem());
}

std::string why_no_shmem() {
  if (comm::capabilities().simulated) return "SimGrid simulates MPI only, not OpenSHMEM";
  return "this build's MPI library comes without OpenSHMEM; build with one that has oshcc";
}

}  // namespace mpitwin::harness

#endif

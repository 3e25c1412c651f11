#include "mpitwin/kernels/harness/channel.hpp"

#include "mpitwin/base/index.hpp"
#include "mpitwin/kernels/harness/payload.hpp"

namespace mpitwin::harness {
namespace {

class MpiChannel final : public Channel {
 public:
  MpiChannel(MPI_Comm comm, Bytes bytes, bool folded) : comm_(comm), inbox_(bytes, folded) {}

  void connect(int peer) override { peer_ = peer; }
  void send(std::span<const std::byte> message) override {
    MPI_Send(message.data(), count_of(message), MPI_BYTE, peer_, 0, comm_);
  }
  void receive() override {
    MPI_Recv(inbox_.data(), count_of(inbox_.bytes()), MPI_BYTE, peer_, 0, comm_, MPI_STATUS_IGNORE);
  }
  std::span<std::byte> inbox() override { return inbox_.bytes(); }

 private:
  MPI_Comm comm_;
  Payload inbox_;
  int peer_ = MPI_PROC_NULL;
};

}  // namespace

std::unique_ptr<Channel> mpi_channel(const comm::Team& world, Bytes bytes, bool folded) {
  return std::make_unique<MpiChannel>(world.comm(), bytes, folded);
}

}  // namespace mpitwin::harness

#include "mpitwin/patterns/bursts.hpp"

#include <utility>

namespace mpitwin::patterns {
namespace {

constexpr int more_bursts_tag = 0;
constexpr int last_burst_tag = 1;

}  // namespace

MPI_Request BurstStream::send(int peer, bool is_last) {
  const int last = shape_.messages - 1;
  for (int i = 0; i < last; ++i) {
    MPI_Isend(message(i), shape_.length, MPI_BYTE, peer, more_bursts_tag, comm_,
              &body_.emplace_back());
  }
  MPI_Request closing = MPI_REQUEST_NULL;
  MPI_Issend(message(last), shape_.length, MPI_BYTE, peer,
             is_last ? last_burst_tag : more_bursts_tag, comm_, &closing);
  if (receipts_ != MPI_COMM_NULL) {
    body_.push_back(closing);
    MPI_Irecv(nullptr, 0, MPI_BYTE, peer, 0, receipts_, &closing);
  }
  return closing;
}

MPI_Request BurstStream::receive(int peer) {
  const int last = shape_.messages - 1;
  for (int i = 0; i < last; ++i) {
    MPI_Irecv(message(i), shape_.length, MPI_BYTE, peer, more_bursts_tag, comm_,
              &body_.emplace_back());
  }
  MPI_Request closing = MPI_REQUEST_NULL;
  MPI_Irecv(message(last), shape_.length, MPI_BYTE, peer, MPI_ANY_TAG, comm_, &closing);
  if (receipts_ != MPI_COMM_NULL) sender_ = peer;
  return closing;
}

void BurstStream::finish() {
  if (!body_.empty()) MPI_Waitall(count_of(body_), body_.data(), MPI_STATUSES_IGNORE);
  body_.clear();
  if (sender_ == MPI_PROC_NULL) return;
  MPI_Request receipt = MPI_REQUEST_NULL;
  MPI_Isend(nullptr, 0, MPI_BYTE, std::exchange(sender_, MPI_PROC_NULL), 0, receipts_, &receipt);
  MPI_Request_free(&receipt);
}

bool BurstStream::was_last(const MPI_Status& received) {
  return received.MPI_TAG == last_burst_tag;
}

}  // namespace mpitwin::patterns

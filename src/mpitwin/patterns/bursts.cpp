#include "mpitwin/patterns/bursts.hpp"

namespace mpitwin::patterns {
namespace {

constexpr int more_bursts_tag = 0;
constexpr int last_burst_tag = 1;

}  // namespace

MPI_Request BurstStream::send(int peer, bool is_last) {
  for (int i = 0; i < count_of(body_); ++i) {
    MPI_Isend(message(i), shape_.length, MPI_BYTE, peer, more_bursts_tag, comm_, &body_[at(i)]);
  }
  MPI_Request closing = MPI_REQUEST_NULL;
  MPI_Issend(message(count_of(body_)), shape_.length, MPI_BYTE, peer,
             is_last ? last_burst_tag : more_bursts_tag, comm_, &closing);
  return closing;
}

MPI_Request BurstStream::receive(int peer) {
  for (int i = 0; i < count_of(body_); ++i) {
    MPI_Irecv(message(i), shape_.length, MPI_BYTE, peer, more_bursts_tag, comm_, &body_[at(i)]);
  }
  MPI_Request closing = MPI_REQUEST_NULL;
  MPI_Irecv(message(count_of(body_)), shape_.length, MPI_BYTE, peer, MPI_ANY_TAG, comm_, &closing);
  return closing;
}

void BurstStream::finish_body() {
  if (!body_.empty()) MPI_Waitall(count_of(body_), body_.data(), MPI_STATUSES_IGNORE);
}

bool BurstStream::was_last(const MPI_Status& received) {
  return received.MPI_TAG == last_burst_tag;
}

}  // namespace mpitwin::patterns

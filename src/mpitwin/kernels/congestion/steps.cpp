#include "mpitwin/kernels/congestion/steps.hpp"

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/comm/communicator.hpp"

namespace mpitwin::kernels::congestion {
namespace {

/// Each rank's first part is what it sends, and the rest is what it receives.
harness::Experiment checked_step(const Test& test, harness::Payload& memory, MPI_Comm slice) {
  const std::size_t me = at(comm::rank_in(slice));
  const std::size_t ranks = at(comm::size_of(slice));
  const plan::RingPlace place =
      plan::place_in_natural_ring(comm::rank_in(slice), comm::size_of(slice));
  const Bytes burst = test.bytes * at(test.window);
  harness::Experiment experiment{
      .run = [=, &test, &memory] { Steps(test, memory, slice).step(place); }};

  if (test.operation == Operation::allreduce) {
    const std::span terms(reinterpret_cast<double*>(memory.data()), burst / sizeof(double));
    const std::span sums(terms.data() + terms.size(), terms.size());
    const std::size_t total = ranks * (ranks + 1) / 2;
    experiment.fill = [=] { std::ranges::fill(terms, static_cast<double>(me + 1)); };
    experiment.check = [=] {
      return std::ranges::count(sums, static_cast<double>(total)) == std::ssize(sums);
    };
  } else if (test.operation == Operation::alltoall) {
    experiment.fill = [=, &memory] {
      for (std::size_t to = 0; to < ranks; ++to) memory.fill(me * ranks + to, to * burst, burst);
    };
    experiment.check = [=, &memory] {
      for (std::size_t from = 0; from < ranks; ++from) {
        if (!memory.holds(from * ranks + me, (ranks + from) * burst, burst)) return false;
      }
      return true;
    };
  } else {
    experiment.fill = [=, &memory] { memory.fill(me, 0, burst); };
    experiment.check = [=, &memory] {
      for (std::size_t side = 0; side < place.neighbours.size(); ++side) {
        if (!memory.holds(at(place.neighbours[side]), (1 + side) * burst, burst)) return false;
      }
      return true;
    };
  }
  return experiment;
}

}  // namespace

Steps::Steps(const Test& test, const harness::Payload& memory, MPI_Comm slice)
    : test_(test),
      memory_(memory.data()),
      slice_(slice),
      ranks_(comm::size_of(slice)),
      burst_(test.bytes * at(test.window)),
      length_(static_cast<int>(test.fuse_window ? burst_ : test.bytes)),
      messages_(test.fuse_window ? 1 : test.window) {
  const bool is_one_sided = test.operation == Operation::get || test.operation == Operation::put;
  if (is_one_sided && ranks_ > 1) window_.emplace(memory.bytes(), slice);
}

std::optional<double> Steps::sample(const plan::RingPlace& place) {
  if (ranks_ == 1) return {};
  // Neighbours that start apart stay apart, and then their short steps are by turns instant and
  // twice as long. Two steps make a round trip, which does not depend on who started first.
  const int steps = test_.measures_bandwidth ? 1 : 2;
  const double began = MPI_Wtime();
  for (int i = 0; i < steps; ++i) step(place);
  return (MPI_Wtime() - began) / steps;
}

void Steps::step(const plan::RingPlace& place) {
  switch (test_.operation) {
    case Operation::exchange:
      exchange(place);
      break;
    case Operation::exchange_and_barrier:
      exchange(place);
      MPI_Barrier(slice_);
      break;
    case Operation::get:
    case Operation::put:
      access_neighbours(place);
      break;
    case Operation::allreduce:
      MPI_Allreduce(memory_, memory_ + burst_, static_cast<int>(burst_ / sizeof(double)),
                    MPI_DOUBLE, MPI_SUM, slice_);
      break;
    case Operation::alltoall:
      MPI_Alltoall(memory_, length_, MPI_BYTE, memory_ + at(ranks_) * burst_, length_, MPI_BYTE,
                   slice_);
      break;
  }
}

Bytes Steps::bytes_in_step() const {
  const int peers = test_.operation == Operation::alltoall ? ranks_ - 1 : std::min(ranks_ - 1, 2);
  return burst_ * at(peers);
}

void Steps::exchange(const plan::RingPlace& place) {
  requests_.clear();
  for (std::size_t side = 0; side < place.neighbours.size(); ++side) {
    for (int i = 0; i < messages_; ++i) {
      MPI_Irecv(memory_ + (1 + side) * burst_ + at(i * length_), length_, MPI_BYTE,
                place.neighbours[side], 0, slice_, &requests_.emplace_back());
    }
  }
  for (int i = 0; i < messages_; ++i) {
    for (const int neighbour : place.neighbours) {
      MPI_Isend(memory_ + at(i * length_), length_, MPI_BYTE, neighbour, 0, slice_,
                &requests_.emplace_back());
    }
  }
  MPI_Waitall(count_of(requests_), requests_.data(), MPI_STATUSES_IGNORE);
}

void Steps::access_neighbours(const plan::RingPlace& place) {
  if (!window_) return;
  const std::size_t sides = place.neighbours.size();
  for (int i = 0; i < messages_; ++i) {
    const std::size_t offset = at(i * length_);
    for (std::size_t side = 0; side < sides; ++side) {
      const int neighbour = place.neighbours[side];
      if (test_.operation == Operation::get) {
        MPI_Get(memory_ + (1 + side) * burst_ + offset, length_, MPI_BYTE, neighbour,
                static_cast<MPI_Aint>(offset), length_, MPI_BYTE, window_->get());
      } else {
        // This rank is on its neighbour's other side.
        const auto there = static_cast<MPI_Aint>((sides - side) * burst_ + offset);
        MPI_Put(memory_ + offset, length_, MPI_BYTE, neighbour, there, length_, MPI_BYTE,
                window_->get());
      }
    }
  }
  for (const int neighbour : place.neighbours) MPI_Win_flush(neighbour, window_->get());
}

bool delivers_intact(const harness::Context& context, const Test& test, MPI_Comm slice) {
  if (comm::size_of(slice) == 1 || context.fold_payloads) return true;
  harness::Payload memory = context.payload(test.memory(comm::size_of(slice)));
  const harness::Experiment experiment = checked_step(test, memory, slice);
  experiment.fill();
  experiment.run();
  return experiment.check();
}

}  // namespace mpitwin::kernels::congestion

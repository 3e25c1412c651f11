#pragma once

#include <mpi.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "mpitwin/base/index.hpp"

namespace mpitwin::patterns {

/// Requests that are posted in order and retired in order, a bounded number at a time.
class RequestWindow {
 public:
  void reset(int total, int width) {
    total_ = total;
    width_ = std::min(total, width);
    posted_ = retired_ = 0;
    if (count_of(ring_) < width_) ring_.resize(std::bit_ceil(at(width_)));
  }

  int posted() const { return posted_; }
  int retired() const { return retired_; }
  bool has_room() const { return posted_ < std::min(total_, retired_ + width_); }
  /// Whether the next request must be retired before some later one can be posted.
  bool next_holds_up_another() const { return posted_ + width_ < total_; }
  bool is_waiting() const { return retired_ < posted_; }
  bool is_done() const { return retired_ == total_; }

  MPI_Request* push() { return &slot(posted_++); }
  MPI_Request oldest() { return slot(retired_); }
  void pop() { ++retired_; }

 private:
  MPI_Request& slot(int index) { return ring_[at(index) & (ring_.size() - 1)]; }

  std::vector<MPI_Request> ring_;
  int total_ = 0;
  int width_ = 0;
  int posted_ = 0;
  int retired_ = 0;
};

}  // namespace mpitwin::patterns

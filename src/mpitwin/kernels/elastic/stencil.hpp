#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>

#include "mpitwin/kernels/harness/payload.hpp"

namespace mpitwin::kernels::elastic {

struct Grid {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  /// The cells have no content (see harness::Payload), so only their messages are real.
  bool folded = false;

  /// About square and about `bytes` large, with a row for each of `ranks` if there are as many
  /// cells.
  static Grid holding(Bytes bytes, int ranks);
  /// The value that a cell starts with.
  static double initial(std::uint64_t cell);
  /// A cell's term in the checksum, which depends on its every bit and on its place.
  static std::uint64_t fingerprint(std::uint64_t cell, double value);
};

/// One rank's block of rows in a five-point diffusion, with zero all round the grid. The outcome is
/// the same, bit for bit, however the rows are divided.
class Stencil {
 public:
  /// With the rows divided among ranks 0 to `owners` - 1; any other `rank` starts with none.
  Stencil(const Grid& grid, int owners, int rank);

  /// One iteration is these two. The first is collective over the owners.
  void exchange_halos(MPI_Comm comm);
  void relax();

  /// Collective over the old and the new owners. Returns the bytes that this rank sent.
  Bytes move_to(int owners, MPI_Comm comm);

  std::uint64_t cells() const { return rows_ * grid_.columns; }
  /// The sum of the fingerprints of this rank's cells.
  std::uint64_t checksum() const;

 private:
  harness::Payload block_with_halos(std::uint64_t rows) const;
  /// Row 0 is the upper halo.
  double* row_of(const harness::Payload& block, std::uint64_t row) const;
  std::span<std::byte> interior_of(const harness::Payload& block, std::uint64_t rows) const;
  std::uint64_t first_cell() const;

  Grid grid_;
  int owners_;
  int rank_;
  std::uint64_t rows_;
  harness::Payload current_;
  harness::Payload next_;
};

}  // namespace mpitwin::kernels::elastic

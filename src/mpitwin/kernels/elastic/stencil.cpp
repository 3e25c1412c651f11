#include "mpitwin/kernels/elastic/stencil.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/patterns/redistribute.hpp"

namespace mpitwin::kernels::elastic {

using patterns::Layout;

Grid Grid::holding(Bytes bytes, int ranks) {
  const std::uint64_t cells = std::max<std::uint64_t>(bytes / sizeof(double), 1);
  const auto side = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(cells)));
  const std::uint64_t columns =
      std::bit_floor(std::clamp<std::uint64_t>(cells / at(ranks), 1, side));
  return {.rows = cells / columns, .columns = columns};
}

double Grid::initial(std::uint64_t cell) { return Random(cell).uniform(); }

std::uint64_t Grid::fingerprint(std::uint64_t cell, double value) {
  return Random(cell, std::bit_cast<std::uint64_t>(value)).next();
}

Stencil::Stencil(const Grid& grid, int owners, int rank)
    : grid_(grid),
      owners_(owners),
      rank_(rank),
      rows_(Layout::blocks(grid.rows, owners).elements_of(rank)),
      current_(block_with_halos(rows_)),
      next_(block_with_halos(rows_)) {
  if (grid_.folded || rows_ == 0) return;
  double* values = row_of(current_, 1);
  for (std::uint64_t i = 0, first = first_cell(); i < cells(); ++i) {
    values[i] = Grid::initial(first + i);
  }
}

void Stencil::exchange_halos(MPI_Comm comm) {
  if (rows_ == 0) return;
  const int above = rank_ > 0 ? rank_ - 1 : MPI_PROC_NULL;
  const bool is_last = at(rank_) + 1 == std::min<std::uint64_t>(at(owners_), grid_.rows);
  const int below = is_last ? MPI_PROC_NULL : rank_ + 1;
  const auto width = static_cast<int>(grid_.columns);
  std::array<MPI_Request, 4> requests{};
  MPI_Irecv(row_of(current_, 0), width, MPI_DOUBLE, above, 0, comm, &requests[0]);
  MPI_Irecv(row_of(current_, rows_ + 1), width, MPI_DOUBLE, below, 0, comm, &requests[1]);
  MPI_Isend(row_of(current_, 1), width, MPI_DOUBLE, above, 0, comm, &requests[2]);
  MPI_Isend(row_of(current_, rows_), width, MPI_DOUBLE, below, 0, comm, &requests[3]);
  MPI_Waitall(count_of(requests), requests.data(), MPI_STATUSES_IGNORE);
}

void Stencil::relax() {
  if (grid_.folded) return;
  const std::uint64_t width = grid_.columns;
  for (std::uint64_t row = 1; row <= rows_; ++row) {
    const double* above = row_of(current_, row - 1);
    const double* here = row_of(current_, row);
    const double* below = row_of(current_, row + 1);
    double* relaxed = row_of(next_, row);
    for (std::uint64_t i = 0; i < width; ++i) {
      const double left = i > 0 ? here[i - 1] : 0;
      const double right = i + 1 < width ? here[i + 1] : 0;
      relaxed[i] = (above[i] + below[i] + left + right + here[i]) * 0.2;
    }
  }
  std::swap(current_, next_);
}

Bytes Stencil::move_to(int owners, MPI_Comm comm) {
  const Layout to = Layout::blocks(grid_.rows, owners);
  const std::uint64_t rows = to.elements_of(rank_);
  next_ = block_with_halos(rows);
  const Bytes sent = patterns::redistribute(interior_of(current_, rows_), interior_of(next_, rows),
                                            grid_.columns * sizeof(double),
                                            Layout::blocks(grid_.rows, owners_), to, comm);
  current_ = std::exchange(next_, block_with_halos(rows));
  owners_ = owners;
  rows_ = rows;
  return sent;
}

std::uint64_t Stencil::checksum() const {
  if (grid_.folded || rows_ == 0) return 0;
  const double* values = row_of(current_, 1);
  std::uint64_t sum = 0;
  for (std::uint64_t i = 0, first = first_cell(); i < cells(); ++i) {
    sum += Grid::fingerprint(first + i, values[i]);
  }
  return sum;
}

harness::Payload Stencil::block_with_halos(std::uint64_t rows) const {
  return {(rows + 2) * grid_.columns * sizeof(double), grid_.folded};
}

double* Stencil::row_of(const harness::Payload& block, std::uint64_t row) const {
  return reinterpret_cast<double*>(block.data()) + row * grid_.columns;
}

std::span<std::byte> Stencil::interior_of(const harness::Payload& block, std::uint64_t rows) const {
  const Bytes row_bytes = grid_.columns * sizeof(double);
  return block.bytes().subspan(row_bytes, rows * row_bytes);
}

std::uint64_t Stencil::first_cell() const {
  return Layout::blocks(grid_.rows, owners_).index_of(rank_, 0) * grid_.columns;
}

}  // namespace mpitwin::kernels::elastic

#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/plan/elastic/redistribution.hpp"

namespace mpitwin::patterns {

using plan::Layout;

/// No other message with this tag may be under way on the communicator during a redistribution.
inline constexpr int redistribution_tag = 31900;

/// Collective over the owners of both layouts, which are ranks of `comm`. Fills `target` with this
/// rank's elements under `to`, given in `source` those under `from`; the two must not overlap.
/// Returns the bytes that this rank sent. Throws std::invalid_argument, before any message, if
/// the layouts or the buffers do not fit.
std::uint64_t redistribute(std::span<const std::byte> source, std::span<std::byte> target,
                           std::size_t element_bytes, const Layout& from, const Layout& to,
                           MPI_Comm comm);

template <class Element>
std::vector<Element> redistribute(const std::vector<Element>& mine, const Layout& from,
                                  const Layout& to, MPI_Comm comm) {
  static_assert(std::is_trivially_copyable_v<Element>);
  std::vector<Element> next(to.elements_of(comm::rank_in(comm)));
  redistribute(std::as_bytes(std::span(mine)), std::as_writable_bytes(std::span(next)),
               sizeof(Element), from, to, comm);
  return next;
}

}  // namespace mpitwin::patterns

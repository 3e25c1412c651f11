#pragma once

#include "mpitwin/plan/collectives/phases.hpp"
#include "mpitwin/twin/collective_rules.hpp"

/// The algorithms of Open MPI's and MPICH's collectives, for any number of ranks.
///
/// With `count` elements in a vector or block, the working buffer holds:
///
/// | collective | before | after |
/// |---|---|---|
/// | broadcast, reduce, allreduce, scans | the vector | the vector |
/// | allgather | the seat's block, in its place among `blocks` | all blocks |
/// | reduce_scatter | all blocks | the seat's block, in its place |
/// | gather | the seat's block, first | at the root, all blocks |
/// | scatter | at the root, all blocks | the seat's block, first |
/// | alltoall | a block for each seat | behind those, a block from each seat |
namespace mpitwin::plan::collectives {

struct Call {
  twin::Collective collective = twin::Collective::barrier;
  Seating seating{1};
  Count count = 0;
  Bytes element_bytes = 1;
  /// The seats' blocks, which for allgather and reduce_scatter may be unequal.
  Parts blocks = Parts::evenly(count * seating.size(), seating.size());
  /// If not, seats must be in the order of ranks.
  bool commutes = true;
  /// What the library wants for a collective that is a part of this one; binomial if empty.
  std::function<twin::Choice(twin::Collective, Bytes)> choice_of_part;
};

/// `wanted`, or what the libraries run where it does not suit the ranks, the count or the
/// operation.
twin::Choice suited_to(const Call& call, twin::Choice wanted);

/// `choice` must suit `call`.
Plan plan_for(const Call& call, const twin::Choice& choice);

/// The elements of `seat`'s working buffer that its steps touch.
Count buffer_for(const Plan& plan, int seat);

}  // namespace mpitwin::plan::collectives

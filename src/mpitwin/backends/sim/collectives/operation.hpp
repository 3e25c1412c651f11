#pragma once

#include <smpi/smpi.h>

#include <functional>

#include "mpitwin/plan/collectives/algorithms.hpp"
#include "mpitwin/twin/twin.hpp"

/// The library's collectives, run from their plans in place of SMPI's own.
namespace mpitwin::simulator::collectives {

using plan::collectives::Count;

/// Some of the caller's data, and the element of the working buffer at which it lies there.
struct Piece {
  const void* data = nullptr;
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  Count first = 0;
};
/// Names each piece to its argument.
using Pieces = std::function<void(const std::function<void(const Piece&)>&)>;

/// One rank's call of a collective.
struct Operation {
  MPI_Comm comm = MPI_COMM_NULL;
  plan::collectives::Call call;
  twin::Choice choice;
  twin::Stretch correction;
  /// Empty where the rank has nothing to give, or gets nothing.
  Pieces input;
  Pieces output;
  /// If not, the caller's buffers are shared among ranks and hold nothing: messages only take time.
  bool has_content = true;
  /// The output's type, and a reduction's operator.
  MPI_Datatype type = MPI_BYTE;
  MPI_Op reduction = MPI_OP_NULL;
};

int run(Operation operation);

/// Reads the input and returns. A process of its own runs the plan, and then completes `request`
/// with an empty message from the rank to itself.
int start(Operation operation, MPI_Request* request);

}  // namespace mpitwin::simulator::collectives

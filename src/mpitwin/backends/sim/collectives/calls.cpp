// From the arguments of each MPI call to an Operation.
#include "mpitwin/backends/sim/collectives/calls.hpp"

#include <memory>
#include <numeric>
#include <xbt/config.hpp>

#include "mpitwin/backends/sim/collectives/library.hpp"
#include "mpitwin/backends/sim/seam/smpi_internals.hpp"
#include "mpitwin/base/index.hpp"

namespace mpitwin::simulator::collectives {
namespace {

using plan::collectives::Parts;
using twin::Collective;

Count size_of(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return Count{size} * count;
}

const void* element_at(const void* data, Count index, MPI_Datatype type) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_extent(type, &lower_bound, &extent);
  return static_cast<const std::byte*>(data) + index * extent;
}

bool has_content(const void* data) {
  std::vector<std::pair<std::size_t, std::size_t>> private_blocks;
  std::size_t offset = 0;
  return smpi_is_shared(data, private_blocks, &offset) == 0 || !private_blocks.empty();
}

Pieces only(const Piece& piece) {
  return [piece](const auto& visit) { visit(piece); };
}

/// `count` elements for each rank, at its seat's block after `offset`.
Pieces by_seat(const Operation& operation, const void* data, int count, MPI_Datatype type,
               Count offset = 0) {
  return [=, call = operation.call](const auto& visit) {
    for (int seat = 0; seat < call.seating.size(); ++seat) {
      visit({element_at(data, Count{count} * call.seating.rank_at(seat), type), count, type,
             offset + call.blocks.start(seat)});
    }
  };
}

/// Blocks of `unit` times each rank's count.
Parts blocks_of(const Operation& operation, const int* counts, Count unit) {
  const plan::collectives::Seating& seating = operation.call.seating;
  const auto starts = std::make_shared<std::vector<Count>>(1);
  for (int seat = 0; seat < seating.size(); ++seat)
    starts->push_back(starts->back() + unit * counts[seating.rank_at(seat)]);
  return {seating.size(), [starts](int seat) { return (*starts)[at(seat)]; }};
}

Count own_block(const Operation& operation) {
  return operation.call.blocks.start(operation.call.seating.seat_of(operation.comm->rank()));
}

Count sum_of(const int* counts, MPI_Comm comm) {
  return std::accumulate(counts, counts + comm->size(), Count{0});
}

/// Data that only moves is counted in bytes, so that ranks may describe it by different types.
Operation moving(Collective collective, Count bytes, int root, MPI_Comm comm, const void* data) {
  Operation operation =
      decide({.collective = collective, .count = bytes}, static_cast<Bytes>(bytes), root, comm);
  operation.has_content = has_content(data);
  return operation;
}

bool commutes(MPI_Op reduction) {
  int answer = 0;
  PMPI_Op_commutative(reduction, &answer);
  return answer != 0;
}

Operation reducing(Collective collective, const void* mine, void* outcome, int count,
                   MPI_Datatype type, MPI_Op reduction, int root, MPI_Comm comm) {
  Operation operation =
      decide({.collective = collective,
              .count = count,
              .element_bytes = static_cast<Bytes>(std::max<Count>(size_of(1, type), 1)),
              .commutes = commutes(reduction)},
             static_cast<Bytes>(size_of(count, type)), root, comm);
  if (mine == MPI_IN_PLACE) mine = outcome;
  operation.input = only({mine, count, type});
  operation.output = only({outcome, count, type});
  operation.has_content = has_content(mine);
  operation.type = type;
  operation.reduction = reduction;
  return operation;
}

Operation barrier(MPI_Comm comm) {
  Operation operation = decide({.collective = Collective::barrier}, 0, 0, comm);
  operation.has_content = false;
  return operation;
}

Operation broadcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  Operation operation = moving(Collective::broadcast, size_of(count, type), root, comm, data);
  (comm->rank() == root ? operation.input : operation.output) = only({data, count, type});
  operation.type = type;
  return operation;
}

Operation reduce(const void* mine, void* outcome, int count, MPI_Datatype type, MPI_Op reduction,
                 int root, MPI_Comm comm) {
  // A tree keeps the operands in order only on its way to rank 0.
  const bool needs_all = root != 0 && !commutes(reduction);
  Operation operation = reducing(needs_all ? Collective::allreduce : Collective::reduce, mine,
                                 outcome, count, type, reduction, needs_all ? 0 : root, comm);
  if (comm->rank() != root) operation.output = nullptr;
  return operation;
}

template <Collective collective>
Operation reduce_for_each(const void* mine, void* outcome, int count, MPI_Datatype type,
                          MPI_Op reduction, MPI_Comm comm) {
  Operation operation = reducing(collective, mine, outcome, count, type, reduction, 0, comm);
  if (collective == Collective::exclusive_scan && comm->rank() == 0) operation.output = nullptr;
  return operation;
}

Operation reduce_scatter(const void* mine, void* outcome, const int* counts, MPI_Datatype type,
                         MPI_Op reduction, MPI_Comm comm) {
  Operation operation = reducing(Collective::reduce_scatter, mine, outcome,
                                 static_cast<int>(sum_of(counts, comm)), type, reduction, 0, comm);
  operation.call.blocks = blocks_of(operation, counts, 1);
  operation.input = [=, call = operation.call](const auto& visit) {
    Count done = 0;
    for (int rank = 0; rank < call.seating.size(); done += counts[rank++]) {
      visit({element_at(mine, done, type), counts[rank], type,
             call.blocks.start(call.seating.seat_of(rank))});
    }
  };
  operation.output = only({outcome, counts[comm->rank()], type, own_block(operation)});
  return operation;
}

Operation allgather(const void* mine, int count, MPI_Datatype type, void* all, int each,
                    MPI_Datatype all_type, MPI_Comm comm) {
  Operation operation = moving(Collective::allgather, size_of(count, type), 0, comm, all);
  operation.input = only({mine, count, type, own_block(operation)});
  operation.output = by_seat(operation, all, each, all_type);
  operation.type = all_type;
  return operation;
}

Operation allgatherv(const void* mine, int count, MPI_Datatype type, void* all, const int* counts,
                     const int* places, MPI_Datatype all_type, MPI_Comm comm) {
  const Count unit = size_of(1, all_type);
  pass_over_rules();
  Operation operation =
      moving(Collective::allgather, unit * sum_of(counts, comm) / comm->size(), 0, comm, all);
  operation.call.blocks = blocks_of(operation, counts, unit);
  operation.input = only({mine, count, type, own_block(operation)});
  operation.output = [=, call = operation.call](const auto& visit) {
    for (int rank = 0; rank < call.seating.size(); ++rank) {
      visit({element_at(all, places[rank], all_type), counts[rank], all_type,
             call.blocks.start(call.seating.seat_of(rank))});
    }
  };
  operation.type = all_type;
  return operation;
}

Operation alltoall(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                   MPI_Datatype in_type, MPI_Comm comm) {
  Operation operation = moving(Collective::alltoall, size_of(in_count, in_type), 0, comm, in);
  operation.input = by_seat(operation, out, out_count, out_type);
  operation.output = by_seat(operation, in, in_count, in_type, operation.call.count * comm->size());
  operation.type = in_type;
  return operation;
}

Operation gather(const void* mine, int count, MPI_Datatype type, void* all, int each,
                 MPI_Datatype all_type, int root, MPI_Comm comm) {
  const Piece own = mine != MPI_IN_PLACE
                        ? Piece{mine, count, type}
                        : Piece{element_at(all, Count{each} * root, all_type), each, all_type};
  Operation operation =
      moving(Collective::gather, size_of(own.count, own.type), root, comm, own.data);
  operation.input = only(own);
  if (comm->rank() != root) return operation;
  operation.output = by_seat(operation, all, each, all_type);
  operation.type = all_type;
  return operation;
}

Operation scatter(const void* all, int each, MPI_Datatype all_type, void* mine, int count,
                  MPI_Datatype type, int root, MPI_Comm comm) {
  const bool is_root = comm->rank() == root;
  Operation operation =
      moving(Collective::scatter, size_of(count, type), root, comm, is_root ? all : mine);
  if (is_root) operation.input = by_seat(operation, all, each, all_type);
  if (mine != MPI_IN_PLACE) operation.output = only({mine, count, type});
  operation.type = type;
  return operation;
}

template <auto describe, class... Arguments>
void replace_unless_chosen(int (*&algorithm)(Arguments...), std::string_view name) {
  if (!is_left_to_us(name)) return;
  algorithm = [](Arguments... arguments) { return run(describe(arguments...)); };
}

}  // namespace

bool is_left_to_us(std::string_view collective) {
  if (collective.ends_with("scan")) return true;
  const auto is_chosen = [](std::string_view option) {
    const std::string value =
        simgrid::config::get_value<std::string>("smpi/" + std::string(option));
    return !value.empty() && value != "default";
  };
  return !is_chosen(collective == "broadcast" ? "bcast" : collective) &&
         !is_chosen("coll-selector");
}

void replace_default_algorithms() {
  namespace colls = simgrid::smpi::colls;
  replace_unless_chosen<barrier>(colls::barrier, "barrier");
  replace_unless_chosen<broadcast>(colls::bcast, "broadcast");
  replace_unless_chosen<reduce>(colls::reduce, "reduce");
  replace_unless_chosen<reduce_for_each<Collective::allreduce>>(colls::allreduce, "allreduce");
  replace_unless_chosen<reduce_scatter>(colls::reduce_scatter, "reduce_scatter");
  replace_unless_chosen<allgather>(colls::allgather, "allgather");
  replace_unless_chosen<allgatherv>(colls::allgatherv, "allgatherv");
  replace_unless_chosen<alltoall>(colls::alltoall, "alltoall");
  replace_unless_chosen<gather>(colls::gather, "gather");
  replace_unless_chosen<scatter>(colls::scatter, "scatter");
}

}  // namespace mpitwin::simulator::collectives

// The dynamic linker prefers these to SimGrid's own, in which each rank sends to all that need it.
namespace simgrid::smpi::colls {

namespace ours = mpitwin::simulator::collectives;
using mpitwin::twin::Collective;
using Type = MPI_Datatype;

int scan(const void* mine, void* outcome, int count, Type type, MPI_Op op, MPI_Comm comm) {
  return run(ours::reduce_for_each<Collective::scan>(mine, outcome, count, type, op, comm));
}

int exscan(const void* mine, void* outcome, int count, Type type, MPI_Op op, MPI_Comm comm) {
  return run(
      ours::reduce_for_each<Collective::exclusive_scan>(mine, outcome, count, type, op, comm));
}

int ibarrier(MPI_Comm comm, MPI_Request* request, int /*external*/) {
  ours::pass_over_rules();
  return start(ours::barrier(comm), request);
}

int ibcast(void* data, int count, Type type, int root, MPI_Comm comm, MPI_Request* request,
           int /*external*/) {
  ours::pass_over_rules();
  return start(ours::broadcast(data, count, type, root, comm), request);
}

int ireduce(const void* mine, void* outcome, int count, Type type, MPI_Op op, int root,
            MPI_Comm comm, MPI_Request* request, int /*external*/) {
  ours::pass_over_rules();
  return start(ours::reduce(mine, outcome, count, type, op, root, comm), request);
}

int iallreduce(const void* mine, void* outcome, int count, Type type, MPI_Op op, MPI_Comm comm,
               MPI_Request* request, int /*external*/) {
  ours::pass_over_rules();
  return start(ours::reduce_for_each<Collective::allreduce>(mine, outcome, count, type, op, comm),
               request);
}

int iscan(const void* mine, void* outcome, int count, Type type, MPI_Op op, MPI_Comm comm,
          MPI_Request* request, int /*external*/) {
  ours::pass_over_rules();
  return start(ours::reduce_for_each<Collective::scan>(mine, outcome, count, type, op, comm),
               request);
}

int iexscan(const void* mine, void* outcome, int count, Type type, MPI_Op op, MPI_Comm comm,
            MPI_Request* request, int /*external*/) {
  ours::pass_over_rules();
  return start(
      ours::reduce_for_each<Collective::exclusive_scan>(mine, outcome, count, type, op, comm),
      request);
}

int ireduce_scatter(const void* mine, void* outcome, const int* counts, Type type, MPI_Op op,
                    MPI_Comm comm, MPI_Request* request, int /*external*/) {
  ours::pass_over_rules();
  return start(ours::reduce_scatter(mine, outcome, counts, type, op, comm), request);
}

}  // namespace simgrid::smpi::colls

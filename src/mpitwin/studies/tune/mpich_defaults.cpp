#include "mpitwin/studies/tune/mpich_defaults.hpp"

#include <algorithm>

namespace mpitwin::tune {
namespace {

using Defaults = std::map<std::string, SelectionsByKind>;

// Not "<8", which MPICH takes for "<=8" below a condition on the call.
const std::string few_ranks = "comm_size<=7";
const std::string has_nodes = "comm_hierarchy=parent";
const std::string power_of_two = "comm_size=pow2";
const std::string commutes = "is_commutative=yes";
const std::string is_in_place = "is_sendbuf_inplace=yes";

/// The collectives that are chosen alike whether they block or not. `own` begins the names of the
/// algorithms within a group, and `across` of those between groups.
Defaults shared_defaults(const std::string& own, const std::string& across, bool blocks) {
  const Selection allgather = either(
      power_of_two, either("total_msg_size<524288", own + "recursive_doubling", own + "ring"),
      either("total_msg_size<81920", own + "brucks", own + "ring"));
  const Selection halving =
      either("total_msg_size<524288", own + "recursive_halving", own + "pairwise");
  const Selection in_order =
      either(power_of_two, own + "noncommutative", own + "recursive_doubling");
  const std::string scattering = across + "remote_reduce_local_scatter" + (blocks ? "" : "v");
  const std::string small = "total_msg_size<2048";
  const auto to_all = [&](const char* in_place, const Selection& otherwise) {
    return SelectionsByKind{either(is_in_place, own + in_place, otherwise),
                            across + "pairwise_exchange"};
  };
  const char* const replacing = blocks ? "pairwise_sendrecv_replace" : "inplace";
  const Selection posting = either(
      "avg_msg_size<=32768", own + (blocks ? "scattered" : "permuted_sendrecv"), own + "pairwise");
  const SelectionsByKind vectors = to_all(replacing, own + (blocks ? "scattered" : "blocked"));
  const std::string linear = blocks ? "allcomm_linear" : "allcomm_sched_linear";
  Defaults all{
      {"allgather", {allgather, across + "local_gather_remote_bcast"}},
      {"allgatherv", {allgather, across + "remote_gather_local_bcast"}},
      {"alltoall",
       to_all(replacing, either(few_ranks, posting,
                                either(blocks ? "avg_msg_size<=256" : "avg_msg_size<=2048",
                                       own + "brucks", posting)))},
      {"alltoallv", vectors},
      {"alltoallw", vectors},
      {"reduce_scatter",
       {either(commutes, halving,
               either("is_block_regular=yes", in_order, own + "recursive_doubling")),
        scattering}},
      {"reduce_scatter_block", {either(commutes, halving, in_order), scattering}},
      {"gather",
       {own + "binomial", either(small, across + (blocks ? "local_gather_remote_send" : "short"),
                                 across + (blocks ? "linear" : "long"))}},
      {"scatter",
       {own + "binomial", either(small, across + "remote_send_local_scatter", across + "linear")}},
      {"gatherv", {linear, linear}},
      {"scatterv", {linear, linear}},
      {"exscan", {own + "recursive_doubling", own + "recursive_doubling"}}};
  for (const std::string name : {"allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw"})
    all["neighbor_" + name].intra = all["neighbor_" + name].inter = blocks ? "allcomm_nb" : linear;
  return all;
}

Selection broadcast_default(const std::string& own, const std::string& up_to) {
  const Selection small = own + "binomial";
  const Selection large = own + "scatter_ring_allgather";
  const Selection doubling =
      either(up_to + "524288", own + "scatter_recursive_doubling_allgather", large);
  return either(few_ranks, small,
                either(up_to + "12288", small, either(power_of_two, doubling, large)));
}

/// Rabenseifner's algorithm, where it can run.
Selection reduction_default(const std::string& small_size, const Selection& plain,
                            const Selection& halving) {
  return either("avg_msg_size<=" + small_size, plain,
                either("is_op_built_in=yes", either("count<pow2", plain, halving), plain));
}

Selection barrier_default(const std::string& library) {
  if (!names_mpich_version(library)) return "allcomm_nb";
  const bool is_first = library.substr(library.find_first_of("0123456789")).starts_with("4.0");
  return is_first ? "intra_dissemination" : "intra_k_dissemination";
}

}  // namespace

Selection either(const std::string& condition, Selection then, Selection otherwise) {
  const std::string subject = condition.substr(0, condition.find_first_of("<="));
  return std::move(
      Selection()
          .add(condition, std::move(then))
          .add(subject + (condition.ends_with("=yes") ? "=no" : "=any"), std::move(otherwise)));
}

bool names_mpich_version(const std::string& library) {
  return library.find_first_of("0123456789") != std::string::npos;
}

Defaults mpich_defaults(const std::string& library) {
  Defaults all = shared_defaults("intra_", "inter_", true);
  for (auto& [name, selections] : shared_defaults("intra_sched_", "inter_sched_", false))
    all["i" + name] = std::move(selections);
  all["barrier"] = {either(has_nodes, "intra_smp", barrier_default(library)), "inter_bcast"};
  all["ibarrier"] = {"intra_sched_recursive_doubling", "inter_sched_bcast"};
  all["bcast"] = {broadcast_default("intra_", "avg_msg_size<="), "inter_remote_send_local_bcast"};
  all["ibcast"] = {
      either(has_nodes, "intra_sched_smp", broadcast_default("intra_sched_", "avg_msg_size<")),
      "inter_sched_flat"};
  all["reduce"] = {reduction_default("2048", "intra_binomial", "intra_reduce_scatter_gather"),
                   "inter_local_reduce_remote_send"};
  all["ireduce"] = {either(has_nodes, either(commutes, "intra_sched_smp", "intra_sched_binomial"),
                           reduction_default("2048", "intra_sched_binomial",
                                             "intra_sched_reduce_scatter_gather")),
                    "inter_sched_local_reduce_remote_send"};
  all["allreduce"] = {
      reduction_default("8", "intra_recursive_doubling", "intra_reduce_scatter_allgather"),
      "inter_reduce_exchange_bcast"};
  all["iallreduce"] = {reduction_default("2048", "intra_sched_recursive_doubling",
                                         "intra_sched_reduce_scatter_allgather"),
                       "inter_sched_remote_reduce_local_bcast"};
  all["scan"] = {either("is_node_consecutive=yes", "intra_smp", "intra_recursive_doubling"),
                 "intra_smp"};
  all["iscan"].intra = all["iscan"].inter =
      either(has_nodes, "intra_sched_smp", "intra_sched_recursive_doubling");
  return all;
}

}  // namespace mpitwin::tune

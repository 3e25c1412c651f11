#include <algorithm>

#include "mpitwin/base/text.hpp"
#include "mpitwin/twin/collective_rules.hpp"

namespace mpitwin::twin {
namespace {

using enum Algorithm;

constexpr int more = Rule::any_ranks;
constexpr Bytes larger = Rule::any_size;

struct UpToSize {
  Algorithm algorithm;
  Bytes below = larger;
};

struct UpToRanks {
  int below;
  std::vector<UpToSize> sizes;
};

std::vector<Rule> by_ranks(const std::vector<UpToRanks>& table) {
  std::vector<Rule> rules;
  for (const UpToRanks& row : table) {
    for (const UpToSize& cell : row.sizes)
      rules.push_back({row.below, cell.below, {cell.algorithm}});
  }
  return rules;
}

std::vector<Rule> by_size(const std::vector<UpToSize>& sizes) { return by_ranks({{more, sizes}}); }

Rules common_rules() {
  return {{Collective::barrier, by_size({{dissemination}})},
          {Collective::broadcast, by_size({{binomial}})},
          {Collective::reduce, by_size({{binomial}})},
          {Collective::allreduce, by_size({{recursive_doubling, 8 * KiB}, {rabenseifner}})},
          {Collective::allgather, by_size({{recursive_doubling, 4 * KiB}, {ring}})},
          {Collective::alltoall,
           by_ranks({{8, {{linear}}}, {more, {{bruck, 512}, {throttled, 64 * KiB}, {pairwise}}}})},
          {Collective::reduce_scatter, by_size({{recursive_halving}})},
          {Collective::gather, by_size({{binomial}})},
          {Collective::scatter, by_size({{binomial}})},
          {Collective::scan, by_size({{recursive_doubling}})},
          {Collective::exclusive_scan, by_size({{recursive_doubling}})}};
}

/// What MPICH's derivatives share. They take the rooted collectives and the allreduce through
/// leaders.
Rules mpich_family_rules() {
  constexpr auto message = Measure::message;
  constexpr auto total = Measure::total;
  const auto led = [](Algorithm algorithm) { return Choice{algorithm, true}; };
  return {
      {Collective::barrier, {{more, larger, led(dissemination)}}},
      {Collective::broadcast,
       {{8, larger, led(binomial)},
        {more, 12 * KiB, led(binomial)},
        {more, 512 * KiB, led(scatter_doubling), message, true},
        {more, larger, led(scatter_ring)}}},
      {Collective::reduce, {{more, 2 * KiB + 1, led(binomial)}, {more, larger, led(rabenseifner)}}},
      {Collective::allreduce,
       {{more, 2 * KiB + 1, led(recursive_doubling)}, {more, larger, led(rabenseifner)}}},
      {Collective::allgather,
       {{more, 512 * KiB, {recursive_doubling}, total, true},
        {more, 80 * KiB, {bruck}, total},
        {more, larger, {ring}}}},
      {Collective::alltoall,
       by_ranks({{8, {{throttled, 32 * KiB + 1}, {pairwise}}},
                 {more, {{bruck, 257}, {throttled, 32 * KiB + 1}, {pairwise}}}})},
      {Collective::reduce_scatter, by_size({{recursive_halving, 512 * KiB}, {ring}})}};
}

/// Where MPICH 4 itself differs from those. Its device ch4 decides on leaders by all ranks, and
/// the leaders then choose by their own number.
Rules mpich_rules() {
  constexpr auto message = Measure::message;
  const auto led = [](Algorithm algorithm) { return Choice{algorithm, true}; };
  return {{Collective::broadcast,
           {{8, larger, led(binomial)},
            {more, 12 * KiB, led(binomial)},
            {more, 512 * KiB, led(binomial), message, true, 8},
            {more, 12 * KiB + 1, led(binomial), message, true},
            {more, 512 * KiB, led(scatter_doubling), message, true},
            {more, 12 * KiB + 1, {binomial}},
            {more, 512 * KiB + 1, {scatter_doubling}, message, true},
            {more, larger, {scatter_ring}}}},
          {Collective::allreduce,
           {{more, 9, led(recursive_doubling)}, {more, larger, led(rabenseifner)}}},
          {Collective::reduce_scatter, by_size({{recursive_halving, 512 * KiB}, {pairwise}})}};
}

/// The thresholds of the component `tuned`, which are the same in Open MPI 4.1 and 5.0.
Rules open_mpi_tree_rules() {
  // clang-format off
  return {
    {Collective::barrier, by_ranks({
      {4, {{recursive_doubling}}},
      {8, {{linear}}},
      {64, {{recursive_doubling}}},
      {256, {{dissemination}}},
      {512, {{binomial}}},
      {1024, {{dissemination}}},
      {4096, {{binomial}}},
      {more, {{dissemination}}}})},
    {Collective::broadcast, by_ranks({
      {4, {{chain, 32}, {binary, 256}, {chain, 512}, {knomial, 1 * KiB}, {linear, 32 * KiB},
            {binary, 128 * KiB}, {chain, 256 * KiB}, {linear, 512 * KiB},
            {binomial_at_once, 1 * MiB}, {binary}}},
      {8, {{binary, 64}, {binomial_at_once, 128}, {binary, 2 * KiB}, {binomial_at_once, 8 * KiB},
            {linear, 1 * MiB}, {chain}}},
      {16, {{knomial, 8}, {binary, 64}, {knomial, 4 * KiB}, {binary, 16 * KiB},
            {binomial_at_once, 32 * KiB}, {linear}}},
      {32, {{knomial, 4 * KiB}, {binomial_at_once, 1 * MiB}, {scatter_doubling}}},
      {64, {{binomial_at_once, 2 * KiB}, {knomial}}},
      {128, {{knomial}}},
      {256, {{binomial_at_once, 2}, {binary, 16 * KiB}, {linear, 32 * KiB}, {binary, 64 * KiB},
            {knomial}}},
      {1024, {{knomial, 16 * KiB}, {split_binary, 32 * KiB}, {knomial}}},
      {2048, {{knomial, 512 * KiB}, {scatter_doubling}}},
      {4096, {{knomial, 256 * KiB}, {scatter_doubling}}},
      {more, {{knomial, 8 * KiB}, {binary, 16 * KiB}, {knomial, 256 * KiB}, {scatter_doubling}}}})},
    {Collective::reduce, by_ranks({
      {4, {{rabenseifner, 8}, {binary, 16}, {chain, 32}, {linear, 256 * KiB}, {chain}}},
      {8, {{binary, 4 * KiB}, {chain, 64 * KiB}, {binomial, 256 * KiB}, {linear, 512 * KiB},
            {binomial, 1 * MiB}, {linear}}},
      {16, {{binary, 8 * KiB}, {binomial}}},
      {32, {{binary, 4 * KiB}, {binomial}}},
      {256, {{binomial}}},
      {512, {{binomial, 8 * KiB}, {in_order_binary, 16 * KiB}, {binomial}}},
      {2048, {{binomial}}},
      {4096, {{binomial, 512}, {in_order_binary, 1 * KiB}, {binomial, 8 * KiB},
            {in_order_binary, 16 * KiB}, {binomial}}},
      {more, {{binomial, 16}, {in_order_binary, 32}, {binomial, 1 * KiB},
            {in_order_binary, 2 * KiB}, {binomial, 8 * KiB}, {in_order_binary, 16 * KiB}, {binomial}}}})},
    {Collective::allreduce, by_ranks({
      {4, {{ring, 8}, {recursive_doubling, 4 * KiB}, {ring, 8 * KiB},
            {recursive_doubling, 16 * KiB}, {ring, 256 * KiB}, {rabenseifner}}},
      {8, {{ring, 16}, {recursive_doubling, 8 * KiB}, {rabenseifner}}},
      {16, {{recursive_doubling, 8 * KiB}, {rabenseifner}}},
      {32, {{ring, 64}, {recursive_doubling, 4 * KiB}, {rabenseifner}}},
      {64, {{ring, 128}, {rabenseifner}}},
      {128, {{recursive_doubling, 256 * KiB}, {rabenseifner}}},
      {256, {{nonoverlapping, 128 * KiB}, {recursive_doubling, 256 * KiB}, {rabenseifner}}},
      {512, {{nonoverlapping, 4 * KiB}, {rabenseifner}}},
      {2048, {{nonoverlapping, 2 * KiB}, {recursive_doubling, 16 * KiB}, {rabenseifner}}},
      {4096, {{nonoverlapping, 2 * KiB}, {ring, 4 * KiB}, {recursive_doubling, 16 * KiB},
            {rabenseifner}}},
      {more, {{nonoverlapping, 2 * KiB}, {ring, 16 * KiB}, {recursive_doubling, 32 * KiB},
            {rabenseifner}}}})},
  };
  // clang-format on
}

Rules open_mpi_block_rules() {
  // clang-format off
  return {
    {Collective::allgather, by_ranks({
      {32, {{recursive_doubling}}},
      {64, {{recursive_doubling, 1 * KiB}, {neighbour_exchange, 64 * KiB}, {ring}}},
      {128, {{recursive_doubling, 512}, {neighbour_exchange, 64 * KiB}, {ring}}},
      {256, {{recursive_doubling, 512}, {neighbour_exchange, 128 * KiB}, {ring, 512 * KiB},
            {neighbour_exchange, 1 * MiB}, {ring}}},
      {512, {{recursive_doubling, 32}, {bruck, 128}, {recursive_doubling, 1 * KiB},
            {neighbour_exchange, 128 * KiB}, {ring, 512 * KiB}, {neighbour_exchange, 1 * MiB},
            {ring}}},
      {1024, {{recursive_doubling, 64}, {bruck, 256}, {recursive_doubling, 2 * KiB},
            {neighbour_exchange}}},
      {2048, {{recursive_doubling, 4}, {bruck, 8}, {recursive_doubling, 16}, {bruck, 32},
            {recursive_doubling, 256}, {bruck, 512}, {recursive_doubling, 4 * KiB},
            {neighbour_exchange}}},
      {4096, {{bruck, 32}, {recursive_doubling, 128}, {bruck, 512},
            {recursive_doubling, 4 * KiB}, {neighbour_exchange}}},
      {more, {{recursive_doubling, 2}, {bruck, 8}, {recursive_doubling, 16}, {bruck, 512},
            {recursive_doubling, 4 * KiB}, {neighbour_exchange}}}})},
    {Collective::alltoall, by_ranks({
      {3, {{linear}}},
      {8, {{linear, 512 * KiB}, {pairwise, 1 * MiB}, {linear}}},
      {16, {{linear}}},
      {32, {{linear, 4}, {bruck, 512}, {linear}}},
      {64, {{bruck, 512}, {linear}}},
      {256, {{bruck, 1 * KiB}, {linear, 256 * KiB}, {pairwise}}},
      {512, {{bruck, 1 * KiB}, {linear, 32 * KiB}, {pairwise}}},
      {1024, {{bruck, 512}, {linear, 256 * KiB}, {pairwise}}},
      {2048, {{bruck, 512}, {linear}}},
      {4096, {{bruck, 1 * KiB}, {linear}}},
      {more, {{bruck, 2 * KiB}, {linear}}}})},
    {Collective::reduce_scatter, by_ranks({
      {4, {{ring, 64 * KiB}, {butterfly, 128 * KiB}, {ring}}},
      {8, {{nonoverlapping, 8}, {recursive_halving, 256 * KiB}, {ring}}},
      {32, {{recursive_halving, 256 * KiB}, {ring}}},
      {64, {{nonoverlapping, 64}, {recursive_halving, 2 * KiB}, {butterfly, 512 * KiB}, {ring}}},
      {128, {{nonoverlapping, 256}, {recursive_halving, 512}, {butterfly, 2 * KiB},
            {recursive_halving, 4 * KiB}, {butterfly}}},
      {256, {{nonoverlapping, 256}, {recursive_halving, 512}, {butterfly}}},
      {512, {{nonoverlapping, 256}, {recursive_halving, 1 * KiB}, {butterfly}}},
      {1024, {{nonoverlapping, 512}, {recursive_halving, 2 * KiB}, {butterfly, 8 * KiB},
            {recursive_halving, 16 * KiB}, {butterfly}}},
      {2048, {{nonoverlapping, 512}, {recursive_halving, 4 * KiB}, {butterfly, 16 * KiB},
            {recursive_halving, 32 * KiB}, {butterfly}}},
      {4096, {{nonoverlapping, 512}, {recursive_halving, 4 * KiB}, {butterfly}}},
      {more, {{nonoverlapping, 1 * KiB}, {recursive_halving, 8 * KiB}, {butterfly}}}})},
    {Collective::gather, by_ranks({
      {4, {{linear, 4}, {binomial, 32 * KiB}, {linear, 64 * KiB}, {binomial, 128 * KiB},
            {linear_sync}}},
      {8, {{binomial, 1 * KiB}, {linear, 8 * KiB}, {binomial, 32 * KiB}, {linear, 256 * KiB},
            {linear_sync}}},
      {256, {{binomial}}},
      {512, {{binomial, 2 * KiB}, {linear, 8 * KiB}, {binomial}}},
      {more, {{binomial}}}})},
    {Collective::scatter, by_ranks({
      {4, {{linear_at_once, 2}, {linear, 128 * KiB}, {linear_at_once, 256 * KiB}, {linear}}},
      {8, {{binomial, 2 * KiB}, {linear, 4 * KiB}, {binomial, 8 * KiB}, {linear, 32 * KiB},
            {linear_at_once, 1 * MiB}, {linear}}},
      {16, {{binomial, 16 * KiB}, {linear_at_once, 1 * MiB}, {linear}}},
      {32, {{binomial, 16 * KiB}, {linear, 32 * KiB}, {linear_at_once}}},
      {64, {{binomial, 512}, {linear_at_once, 8 * KiB}, {binomial, 16 * KiB}, {linear_at_once}}},
      {more, {{binomial, 512}, {linear_at_once}}}})},
  };
  // clang-format on
}

Rules completed(Rules rules, Rules further = {}) {
  rules.merge(further);
  rules.merge(common_rules());
  return rules;
}

}  // namespace

std::string_view library_family(std::string_view library) {
  const std::string text = lower_case(library);
  const auto mentions = [&text](std::string_view name) { return text.find(name) != text.npos; };
  if (mentions("open mpi")) return open_mpi;
  return mentions("mpich") || mentions("mvapich") || mentions("intel") ? mpich : "";
}

const Rules& default_rules(std::string_view library) {
  static const std::map<std::string_view, Rules> families{
      {"", common_rules()},
      {mpich, completed(mpich_family_rules())},
      {open_mpi, completed(open_mpi_tree_rules(), open_mpi_block_rules())}};
  static const Rules of_mpich = completed(mpich_rules(), mpich_family_rules());
  return is_mpich_itself(library) ? of_mpich : families.at(library_family(library));
}

}  // namespace mpitwin::twin

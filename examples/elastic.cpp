// A job that grows to four ranks and shrinks to one while it works on a distributed array.
//
//   mpirun -n 2 --oversubscribe example_elastic    spawns two processes, which exit as they leave
//   mpirun -n 4 example_elastic                    parks two ranks and wakes them; so does smpirun
#include "mpitwin/patterns/elastic.hpp"

#include <mpi.h>

#include <array>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#include "mpitwin/patterns/redistribute.hpp"

namespace {

using mpitwin::comm::rank_in;
using mpitwin::comm::size_of;
using namespace mpitwin::patterns;

constexpr std::array sizes{2, 4, 3, 4, 1};
constexpr long elements = 1000;

Layout layout_for(int ranks) { return Layout::block_cyclic(elements, ranks, 16); }

/// Brings the job and `values` to the size of `step`. Returns whether this rank is still in it.
bool resize(ElasticJob& job, std::vector<long>& values, std::size_t step) {
  const int from = size_of(job.comm());
  const int to = sizes.at(step);
  if (to > from) job.scale_out({.count = to - from, .greeting = std::to_string(step)});
  values = redistribute(values, layout_for(from), layout_for(to), job.comm());
  if (to >= from) return true;

  std::vector<int> leaving(static_cast<std::size_t>(from - to));
  std::iota(leaving.begin(), leaving.end(), to);
  const Shrunk shrunk = job.scale_in(leaving);
  if (shrunk.stays && rank_in(job.comm()) == 0) {
    for (const std::string& host : shrunk.freed_hosts) std::printf("%s is free\n", host.c_str());
  }
  return shrunk.stays;
}

/// Element i starts as i and gains 1 at each step. Returns false if one ends wrong.
bool work(ElasticJob& job, const Arrival& arrival) {
  const int rank = rank_in(job.comm());
  const Layout first = layout_for(size_of(job.comm()));
  std::size_t step = 0;
  std::vector<long> values;
  if (arrival.previous_size == 0) {
    while (values.size() < first.elements_of(rank)) {
      values.push_back(static_cast<long>(first.index_of(rank, values.size())));
    }
  } else {  // the others are in `resize`, just past `scale_out`
    step = std::stoul(arrival.greeting);
    values = redistribute(values, layout_for(arrival.previous_size), first, job.comm());
  }

  while (true) {
    if (rank == 0) std::printf("step %zu on %d ranks\n", step, size_of(job.comm()));
    for (long& value : values) ++value;
    if (++step == sizes.size()) break;
    if (!resize(job, values, step)) return true;
  }
  job.finish();

  std::vector<long> expected(elements);
  std::iota(expected.begin(), expected.end(), sizes.size());
  std::printf("the answer is %s, with source %s\n", values == expected ? "right" : "wrong",
              name_of(job.source()).c_str());
  return values == expected;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  bool right = true;
  {
    ElasticJob job(MPI_COMM_WORLD, {.initial_size = sizes.front()});
    while (const auto arrival = job.join()) right = work(job, *arrival) && right;
  }
  MPI_Finalize();
  return right ? 0 : 1;
}

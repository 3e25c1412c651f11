// A parallel sort, whose ranks each have a global of their own.
#include <algorithm>
#include <numeric>
#include <vector>

#include "show.h"

static std::vector<int> keys(5000);

int main(int argc, char** argv) {
  start(&argc, &argv);
  int state = rank + 1;
  std::generate(keys.begin(), keys.end(), [&state] { return state = state * 75 % 65537; });
  std::sort(keys.begin(), keys.end());

  const auto ranks = static_cast<std::size_t>(size);
  std::vector<int> sent(ranks), received(ranks), from(ranks), to(ranks);
  for (const int key : keys) ++sent[static_cast<std::size_t>(key * size / 65537)];
  MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::partial_sum(sent.begin(), sent.end() - 1, from.begin() + 1);
  std::partial_sum(received.begin(), received.end() - 1, to.begin() + 1);
  const int count = to.back() + received.back();
  std::vector<int> mine(static_cast<std::size_t>(count));
  MPI_Alltoallv(keys.data(), sent.data(), from.data(), MPI_INT, mine.data(), received.data(),
                to.data(), MPI_INT, MPI_COMM_WORLD);
  std::sort(mine.begin(), mine.end());
  show("sorted", mine.data(), count);
  MPI_Finalize();
}

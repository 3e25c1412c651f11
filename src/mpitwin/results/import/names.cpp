#include <algorithm>
#include <utility>

#include "mpitwin/base/text.hpp"
#include "mpitwin/results/import/formats.hpp"

namespace mpitwin::importers {

std::string collective_named(std::string_view keywords) {
  std::string letters(keywords);
  std::erase(letters, ' ');
  static constexpr std::pair<std::string_view, std::string_view> renamed[] = {
      {"bcast", "broadcast"},
      {"alltoallpersonalizedexchange", "alltoall"},
      {"alltoallvpersonalizedexchange", "alltoallv"},
      {"alltoallwpersonalizedexchange", "alltoallw"}};
  for (const auto& [theirs, ours] : renamed) {
    if (letters == theirs) return std::string(ours);
  }
  for (const std::string_view ours :
       {"broadcast", "allreduce", "alltoall", "alltoallv", "barrier", "allgather", "allgatherv",
        "reduce", "reduce_scatter", "reduce_scatter_block", "gather", "gatherv", "scatter",
        "scatterv", "binomial_broadcast", "binary_broadcast", "linear_alltoall", "dissemination",
        "ring"}) {
    std::string bare(ours);
    std::erase(bare, '_');
    if (letters == bare) return std::string(ours);
  }
  return {};
}

std::string identifier_of(std::string_view keywords) {
  std::string identifier(trim(keywords));
  std::ranges::replace(identifier, ' ', '_');
  return identifier;
}

}  // namespace mpitwin::importers

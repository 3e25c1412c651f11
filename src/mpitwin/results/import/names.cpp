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
  std::string identifier = only_utf8(trim(keywords).substr(0, longest_name));
  std::ranges::replace(identifier, ' ', '_');
  return identifier;
}

std::string label_unless(std::string_view usual, std::string_view value, std::string_view prefix) {
  const std::string label = identifier_of(keywords_of(value));
  return label == usual || label.empty() ? "" : std::string(prefix) + label;
}

std::vector<std::string> columns_ending_in(std::string_view heading,
                                           std::initializer_list<std::string_view> endings) {
  std::vector<std::string> names;
  bool is_open = false;
  for (const std::string_view word : words_of(heading)) {
    if (!is_open) names.emplace_back(" ");
    names.back().append(word) += ' ';
    is_open = std::ranges::count(endings, word) == 0;
  }
  return names;
}

std::optional<Bytes> bytes_of_type(std::string_view name) {
  static constexpr std::pair<std::string_view, Bytes> types[] = {
      {"byte", 1},   {"char", 1},   {"int8", 1},     {"uint8", 1},  {"f8e4m3", 1},
      {"f8e5m2", 1}, {"half", 2},   {"bfloat16", 2}, {"short", 2},  {"float16", 2},
      {"int", 4},    {"int32", 4},  {"uint32", 4},   {"float", 4},  {"float32", 4},
      {"int64", 8},  {"uint64", 8}, {"double", 8},   {"float64", 8}};
  std::string type = lower_case(name);
  if (type.starts_with("mpi_")) type.erase(0, 4);
  for (const auto& [known, bytes] : types) {
    if (type == known) return bytes;
  }
  return std::nullopt;
}

}  // namespace mpitwin::importers

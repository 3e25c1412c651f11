#include "mpitwin/plan/multicast/announcement.hpp"

namespace mpitwin::plan {
namespace {

enum AnnouncementHead : std::size_t {
  size_word,
  algorithm_word,
  chunks_word,
  fan_out_word,
  head_words
};
constexpr std::size_t words_per_run = 3;

}  // namespace

std::vector<std::uint64_t> MulticastAnnouncement::encode() const {
  std::vector<std::uint64_t> words{bytes, static_cast<std::uint64_t>(shape.algorithm),
                                   at(shape.chunks), at(shape.fan_out)};
  for (int first = 0, end = 1; first < group.size(); first = end++) {
    while (end < group.size() && group.rank_at(end) == group.rank_at(end - 1) + 1 &&
           numbers[at(end)] == numbers[at(first)]) {
      ++end;
    }
    words.insert(words.end(), {at(group.rank_at(first)), at(end - first), numbers[at(first)]});
  }
  return words;
}

MulticastAnnouncement MulticastAnnouncement::decode(std::span<const std::uint64_t> words,
                                                    int ranks) {
  std::vector<int> members;
  std::vector<std::uint64_t> numbers;
  for (auto run = words.subspan(head_words); !run.empty(); run = run.subspan(words_per_run)) {
    for (std::uint64_t i = 0; i < run[1]; ++i) members.push_back(static_cast<int>(run[0] + i));
    numbers.resize(members.size(), run[2]);
  }
  return {MulticastGroup(ranks, members.front(), members),
          words[size_word],
          {static_cast<MulticastAlgorithm>(words[algorithm_word]),
           static_cast<int>(words[chunks_word]), static_cast<int>(words[fan_out_word])},
          numbers};
}

std::size_t MulticastAnnouncement::most_words(int ranks) {
  return head_words + words_per_run * at(ranks);
}

std::uint64_t MulticastAnnouncement::number_for(int rank) const {
  return numbers.at(at(group.place_of(rank).value_or(group.size())));
}

std::vector<int> MulticastAnnouncement::told_by(int rank) const {
  const int place = group.place_of(rank).value_or(group.size());
  std::vector<int> ranks;
  for (int step = 1; place + step < group.size(); step *= 2) {
    if (step > place) ranks.push_back(group.rank_at(place + step));
  }
  return ranks;
}

}  // namespace mpitwin::plan

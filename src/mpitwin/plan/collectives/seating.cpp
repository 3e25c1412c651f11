#include "mpitwin/plan/collectives/seating.hpp"

#include <unordered_map>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan::collectives {

Seating::Seating(const std::vector<int>& host_of_rank, int root)
    : Seating(count_of(host_of_rank), root) {
  std::unordered_map<int, std::size_t> node_of_host;
  std::vector<std::vector<int>> members;
  for (int seat = 0; seat < size_; ++seat) {
    const int rank = rank_at(seat);
    const auto [node, is_new] = node_of_host.try_emplace(host_of_rank[at(rank)], members.size());
    if (is_new) members.emplace_back();
    members[node->second].push_back(rank);
  }

  ByNode table{.seat_of = std::vector<int>(at(size_))};
  for (int node = 0; node < count_of(members); ++node) {
    table.leaders.push_back(count_of(table.rank_at));
    if (members[at(node)].size() > members[at(table.fullest)].size()) table.fullest = node;
    for (const int rank : members[at(node)]) {
      table.seat_of[at(rank)] = count_of(table.rank_at);
      table.rank_at.push_back(rank);
      table.node_of.push_back(node);
    }
  }
  table.leaders.push_back(size_);
  by_node_ = std::make_shared<const ByNode>(std::move(table));
}

int Seating::rank_at(int seat) const {
  return by_node_ ? by_node_->rank_at[at(seat)] : (seat + root_) % size_;
}

int Seating::seat_of(int rank) const {
  return by_node_ ? by_node_->seat_of[at(rank)] : (rank - root_ + size_) % size_;
}

int Seating::nodes() const { return by_node_ ? count_of(by_node_->leaders) - 1 : size_; }

int Seating::node_of(int seat) const { return by_node_ ? by_node_->node_of[at(seat)] : seat; }

int Seating::leader_of(int node) const { return by_node_ ? by_node_->leaders[at(node)] : node; }

int Seating::fullest_node() const { return by_node_ ? by_node_->fullest : 0; }

}  // namespace mpitwin::plan::collectives

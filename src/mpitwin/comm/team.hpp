#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace mpitwin::comm {

/// Some ranks of a communicator, and the bookkeeping collectives among them. These run over a
/// binomial tree of point-to-point messages: forming a team is free and local, waiting members
/// sleep, and the cost does not depend on the library's collectives, which may be under test.
/// Member 0 leads. Tags from `first_reserved_tag` up belong to teams and clocks.
class Team {
 public:
  static constexpr int first_reserved_tag = 32000;

  /// All ranks of `comm`.
  explicit Team(MPI_Comm comm);
  /// These ranks of `comm`, in this order. The caller must be one of them.
  Team(MPI_Comm comm, std::vector<int> ranks);

  /// Collective. Where ranks share an address space, `barrier`, `max`, `sum` and `all` go through
  /// it from now on: they take no message and no simulated time, and so disturb nothing.
  void meet_instantly_if_possible();
  bool meets_instantly() const { return meeting_ != nullptr; }

  MPI_Comm comm() const { return comm_; }
  int size() const { return size_; }
  /// The caller's position in the team.
  int index() const { return index_; }
  bool leads() const { return index_ == 0; }
  /// The rank in `comm()` of the member at `index`.
  int rank_of(int index) const;

  /// The caller's neighbours in the tree, as ranks of `comm()`. The leader has no parent.
  int parent() const;
  std::vector<int> children() const;

  using Combine = std::function<void(std::string& into, const std::string& next)>;
  /// Folds the members' bytes in team order. The leader gets the outcome, the others nothing.
  std::string reduce(std::string mine, const Combine& combine) const;
  /// Everyone gets the leader's bytes, whatever their length.
  std::string broadcast(std::string bytes) const;

  void barrier() const;
  /// Element by element; everyone gets the outcome.
  std::vector<double> max(const std::vector<double>& mine) const;
  std::vector<double> sum(const std::vector<double>& mine) const;
  bool all(bool mine) const;

  template <class Item>
  std::vector<Item> broadcast(const std::vector<Item>& items) const {
    return from_bytes<Item>(broadcast(to_bytes(items)));
  }
  /// The leader gets all members' items, concatenated in team order; the others get nothing.
  template <class Item>
  std::vector<Item> gather(const std::vector<Item>& mine) const {
    return from_bytes<Item>(concatenate(to_bytes(mine)));
  }
  /// The leader gets one string a member. They must not hold NUL.
  std::vector<std::string> gather_text(const std::string& mine) const;

  /// Everyone gets `build(text)` of the leader's text. Where ranks share an address space it is
  /// built once, which keeps a large simulation's memory linear in the number of ranks.
  template <class Shared, class Build>
  std::shared_ptr<const Shared> share(const std::string& text, const Build& build) const {
    return std::static_pointer_cast<const Shared>(share_erased(
        text,
        [&build](const std::string& bytes) { return std::make_shared<Shared>(build(bytes)); }));
  }

 private:
  struct Meeting;
  using Erased = std::shared_ptr<const void>;
  Erased share_erased(const std::string& text,
                      const std::function<Erased(const std::string&)>& build) const;
  std::string concatenate(std::string mine) const;
  std::vector<double> combine_all(const std::vector<double>& mine,
                                  double (*combine)(double, double)) const;

  template <class Item>
  static std::string to_bytes(const std::vector<Item>& items) {
    static_assert(std::is_trivially_copyable_v<Item>);
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
  }
  template <class Item>
  static std::vector<Item> from_bytes(const std::string& bytes) {
    std::vector<Item> items(bytes.size() / sizeof(Item));
    bytes.copy(reinterpret_cast<char*>(items.data()), bytes.size());
    return items;
  }

  MPI_Comm comm_;
  std::vector<int> ranks_;  // empty when the team is the whole communicator
  int size_;
  int index_;
  std::shared_ptr<Meeting> meeting_;
};

}  // namespace mpitwin::comm

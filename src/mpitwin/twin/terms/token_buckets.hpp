#pragma once

#include <queue>
#include <unordered_map>

#include "mpitwin/twin/terms/passage.hpp"

/// The term for shaped links: while idle, one saves up to `burst` bytes, which then pass at once.
namespace mpitwin::twin {

class TokenBucket {
 public:
  /// The tokens that it has saved by `now`. Time must not run backwards.
  double refill(double now, double rate, double burst);
  void spend(double bytes) { spent_ += bytes; }

 private:
  double spent_ = 0;
  double last_ = 0;
};

class TokenBuckets {
 public:
  /// Without a burst, links are not shaped.
  explicit TokenBuckets(double burst) : burst_(burst) {}

  /// Spends the message's tokens, and returns how much longer it flows than on rested links. One
  /// that finds none spends only after its `wait`, and until then leaves its links' to others.
  double shortfall(const Message& message, double wait);
  /// Apart from its shortfall the message flows for `transfer`. If that beats the links' rate, as
  /// by luck, the bytes by which it does cost no tokens: later messages would pay that debt.
  void settle(const Message& message, double transfer);

 private:
  struct Debt {
    double due = 0;
    CrossedLink link;
    double bytes = 0;

    bool operator<(const Debt& other) const { return due > other.due; }
  };

  double burst_;
  std::unordered_map<const void*, TokenBucket> buckets_;
  std::priority_queue<Debt> debts_;
};

/// A level's costs and noise on links that have saved their `burst`. It is measured by ping-pong,
/// which at some sizes spends tokens faster than they come. The wait for them is taken out here,
/// since the buckets put it back wherever they run dry.
Level on_rested_links(Level level, double burst);

}  // namespace mpitwin::twin

#include "mpitwin/patterns/multicast_mail.hpp"

#include <utility>

#include "mpitwin/plan/multicast/plan.hpp"

namespace mpitwin::patterns {

using plan::MulticastAnnouncement;

MulticastMail::MulticastMail(MulticastEngine& engine, plan::MulticastNetwork network, int rank,
                             int ranks)
    : engine_(engine), network_(std::move(network)), rank_(rank) {
  engine.listen(MulticastAnnouncement::most_words(ranks),
                [this, ranks](std::span<const std::uint64_t> words) {
                  hear(MulticastAnnouncement::decode(words, ranks));
                });
}

MulticastTransfer& MulticastMail::send(std::span<const std::byte> bytes,
                                       const plan::MulticastGroup& group,
                                       const plan::MulticastShape& shape, SharedSchedule schedule) {
  MulticastAnnouncement announcement{group, bytes.size(), shape};
  for (const int rank : group.ranks()) announcement.numbers.push_back(sent_to_[rank]++);
  // A root's schedule has no receives, so its buffer is only read.
  return engine_.start(std::move(schedule), const_cast<std::byte*>(bytes.data()),
                       {announcement.encode(), announcement.told_by(rank_)});
}

void MulticastMail::hear(MulticastAnnouncement announcement) {
  Source& source = sources_[announcement.group.root()];
  const std::uint64_t number = announcement.number_for(rank_);
  source.early.emplace(number, std::move(announcement));
  while (const auto next = source.early.extract(source.started)) join(next.mapped(), source);
}

void MulticastMail::join(const MulticastAnnouncement& announcement, Source& source) {
  const auto& [group, bytes, shape, numbers] = announcement;
  Incoming& incoming = source.incoming.emplace_back(
      Incoming{.message = {group.root(), source.started++, std::vector<std::byte>(bytes)},
               .arrival = arrivals_++});
  const plan::MulticastPlan plan(group, bytes, shape, network_);
  incoming.transfer = &engine_.start(
      std::make_shared<const plan::MulticastSchedule>(plan.schedule_of(rank_)),
      incoming.message.bytes.data(), {announcement.encode(), announcement.told_by(rank_)});
}

std::optional<MulticastMessage> MulticastMail::take(int source) {
  std::deque<Incoming>* earliest = nullptr;
  for (auto& [rank, from] : sources_) {
    if ((source != MPI_ANY_SOURCE && source != rank) || from.incoming.empty()) continue;
    const Incoming& next = from.incoming.front();
    if (!MulticastEngine::is_done(*next.transfer)) continue;
    if (earliest == nullptr || next.arrival < earliest->front().arrival) earliest = &from.incoming;
  }
  if (earliest == nullptr) return std::nullopt;
  Incoming taken = std::move(earliest->front());
  earliest->pop_front();
  if (!engine_.finish(*taken.transfer)) refuse_short_multicast();
  return std::move(taken.message);
}

}  // namespace mpitwin::patterns

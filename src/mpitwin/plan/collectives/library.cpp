#include "mpitwin/plan/collectives/library.hpp"

#include <algorithm>

#include "mpitwin/plan/playback/playback.hpp"

namespace mpitwin::plan::collectives {

Library::Library(const twin::Twin& twin, const std::vector<topology::HostId>& hosts, int root)
    : rules_{.library = twin.library,
             .collectives = twin.collectives,
             .algorithms = twin.algorithms,
             .departures = twin.departures},
      by_node_(hosts, root),
      root_(root) {}

Call Library::call_for(twin::Collective collective, Bytes bytes, bool by_node) const {
  const bool reduces = collective == twin::Collective::reduce ||
                       collective == twin::Collective::allreduce ||
                       collective == twin::Collective::reduce_scatter;
  const Bytes element = reduces && bytes % 4 == 0 ? 4 : 1;  // as the benchmarks' floats and ints
  Call call{collective, by_node ? by_node_ : Seating(by_node_.size(), root_),
            static_cast<Count>(bytes / element), element};
  call.choice_of_part = [this](twin::Collective part, Bytes size) {
    return decide(rules_, part, demand(size)).choice;
  };
  if (collective != twin::Collective::reduce_scatter) return call;
  // The benchmarks give what is left over to the first ranks.
  call.blocks.start = [each = call.count / by_node_.size(), left = call.count % by_node_.size()](
                          int seat) { return seat * each + std::min<Count>(seat, left); };
  return call;
}

twin::Choice Library::suited(twin::Collective collective, Bytes bytes,
                             const twin::Choice& wanted) const {
  return suited_to(call_for(collective, bytes, wanted.through_leaders), wanted);
}

playback::Pattern Library::pattern_by(const twin::Decision& decision, twin::Collective collective,
                                      Bytes bytes) const {
  using Manner = playback::Pattern::Manner;
  const twin::Choice choice = suited(collective, bytes, decision.choice);
  const Call call = call_for(collective, bytes, choice.through_leaders);
  playback::Pattern pattern{
      .plan = plan_for(call, choice),
      .seating = call.seating,
      .manner = collective == twin::Collective::barrier ? Manner::barrier : Manner::library,
      .element_bytes = call.element_bytes,
      .correction = decision.correction,
      .algorithm = describe(choice)};

  const int ranks = by_node_.size();
  const Bytes some = choice.segment * at(std::max(playback::message_budget(ranks) / ranks / 2, 8));
  if (some == 0 || bytes <= 2 * some || collective == twin::Collective::allreduce) return pattern;
  const auto plan_of = [&](Bytes size) {
    Call shorter = call;
    shorter.count = static_cast<Count>(size / call.element_bytes);
    return plan_for(shorter, choice);
  };
  pattern.pipeline = {plan_of(some), plan_of(2 * some),
                      static_cast<double>(bytes - 2 * some) / static_cast<double>(some)};
  return pattern;
}

playback::Pattern Library::pattern(twin::Collective collective, Bytes bytes,
                                   std::optional<twin::Choice> forced) const {
  return pattern_by(decide(rules_, collective, demand(bytes), forced), collective, bytes);
}

}  // namespace mpitwin::plan::collectives

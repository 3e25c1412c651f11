#include "mpitwin/twin/terms/traffic.hpp"

#include <algorithm>

#include "mpitwin/twin/terms/crossing.hpp"

namespace mpitwin::twin {

Passage Traffic::admit(const Level& level, const Message& message) {
  Cost cost = level.cost(message.bytes, message.route);
  for (const auto part :
       {&Cost::time, &Cost::send, &Cost::receive, &Cost::transfer, &Cost::crossing})
    cost.*part *= message.stretch;
  const double turn = turns_.wait(message, cost);
  const double shortfall = buckets_.shortfall(message, turn);
  Passage calm{cost.latency(), cost.transfer + shortfall};
  calm.wait += crossing_delay(message, cost, calm.time(), turns_.arrival(message.to, message.from));
  calm.wait = std::max(calm.wait, turn);
  const Passage noisy = noise_.disturb(level, message, cost, calm);
  buckets_.settle(message, noisy.transfer - shortfall);
  // A delay holds up no later message, or the delays of a train would add up.
  turns_.record(message, cost, message.now + std::min(calm.time(), noisy.time()));
  return noisy;
}

}  // namespace mpitwin::twin

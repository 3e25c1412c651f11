#pragma once

#include <array>
#include <vector>

#include "mpitwin/twin/terms/passage.hpp"

/// The term for order: a connection delivers its messages one after the other and, as in LogGP, so
/// does a network card with all that its host has left to it.
namespace mpitwin::twin {

class Turns {
 public:
  explicit Turns(int hosts) : senders_(at(hosts)) {}

  /// How long until the messages that it cannot overtake have arrived.
  double wait(const Message& message, const Cost& cost) const;
  void record(const Message& message, const Cost& cost, double arrival);

  /// When the latest message from one host to another arrives if it shares no link; 0 if long ago.
  double arrival(topology::HostId from, topology::HostId to) const;

 private:
  struct Latest {
    topology::HostId to = topology::none;
    double arrival = 0;
  };
  struct Sender {
    /// Only the last few receivers are remembered, which keeps memory linear in the hosts.
    std::array<Latest, 8> latest;
    /// When the last message that it left to its card arrives.
    double backlog_end = 0;
  };

  std::vector<Sender> senders_;
};

}  // namespace mpitwin::twin

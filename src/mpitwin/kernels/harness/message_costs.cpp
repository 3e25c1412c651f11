#include "mpitwin/kernels/harness/message_costs.hpp"

#include <algorithm>
#include <array>

#include "mpitwin/comm/backend.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::harness {
namespace {

/// One repetition of each experiment, on either end. The leader's return value is the sample.
class MessageProbe {
 public:
  MessageProbe(const Context& context, const comm::Team& pair, Bytes bytes, double one_way)
      : comm_(pair.comm()),
        peer_(pair.rank_of(1 - pair.index())),
        leads_(pair.leads()),
        count_(static_cast<int>(bytes)),
        one_way_(one_way),
        out_(context.payload(bytes)),
        in_(context.payload(bytes)) {}

  double send_overhead() const {
    if (!leads_) return receive_and_confirm(1);
    const double took = duration_of([this] { send(); });
    await_signal();
    return took;
  }

  double isend_overhead() const {
    if (!leads_) return receive_and_confirm(1);
    MPI_Request request = MPI_REQUEST_NULL;
    const double took =
        duration_of([&] { MPI_Isend(out_.data(), count_, MPI_BYTE, peer_, 0, comm_, &request); });
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    await_signal();
    return took;
  }

  /// MPI_Recv of a message that has had time to arrive.
  double receive_overhead() const {
    if (!leads_) {
      await_signal();
      send();
      return 0;
    }
    signal();
    comm::pause_until(MPI_Wtime() + 3 * one_way_ + 20e-6);
    return duration_of([this] { receive(); });
  }

  /// What each further message adds to a train.
  double gap() const {
    const int length = std::clamp(static_cast<int>(MiB) / std::max(count_, 1), 2, 16);
    const double single = train(1);
    return std::max(train(length) - single, 0.0) / (length - 1);
  }

  /// An eager send returns at once; one that needs a rendezvous waits out the receiver's delay.
  double late_receiver_send_time() const {
    if (leads_) return send_overhead();
    comm::pause(1e-3 + 2 * one_way_);
    return receive_and_confirm(1);
  }

  double exchange_time() const {
    return duration_of([this] {
      MPI_Sendrecv(out_.data(), count_, MPI_BYTE, peer_, 0, in_.inbox(), count_, MPI_BYTE, peer_, 0,
                   comm_, MPI_STATUS_IGNORE);
    });
  }

 private:
  template <class Action>
  static double duration_of(const Action& action) {
    const double began = MPI_Wtime();
    action();
    return MPI_Wtime() - began;
  }

  void send() const { MPI_Send(out_.data(), count_, MPI_BYTE, peer_, 0, comm_); }
  void receive() const {
    MPI_Recv(in_.data(), count_, MPI_BYTE, peer_, 0, comm_, MPI_STATUS_IGNORE);
  }
  void signal() const { MPI_Send(nullptr, 0, MPI_BYTE, peer_, 1, comm_); }
  void await_signal() const { MPI_Recv(nullptr, 0, MPI_BYTE, peer_, 1, comm_, MPI_STATUS_IGNORE); }

  double receive_and_confirm(int messages) const {
    for (int i = 0; i < messages; ++i) receive();
    signal();
    return 0;
  }

  double train(int messages) const {
    if (!leads_) return receive_and_confirm(messages);
    return duration_of([&] {
      for (int i = 0; i < messages; ++i) send();
      await_signal();
    });
  }

  MPI_Comm comm_;
  int peer_;
  bool leads_;
  int count_;
  double one_way_;
  Payload out_;
  Payload in_;
};

struct MessageCost {
  std::string_view metric;
  double (MessageProbe::*sample)() const;
};

constexpr std::array message_costs{
    MessageCost{metric::send_overhead, &MessageProbe::send_overhead},
    MessageCost{metric::isend_overhead, &MessageProbe::isend_overhead},
    MessageCost{metric::receive_overhead, &MessageProbe::receive_overhead},
    MessageCost{metric::gap, &MessageProbe::gap},
    MessageCost{metric::late_receiver_send_time, &MessageProbe::late_receiver_send_time},
    MessageCost{metric::exchange_time, &MessageProbe::exchange_time}};

}  // namespace

std::vector<double> message_cost_samples(const Context& context, const comm::Team& pair,
                                         const std::string& metric, Bytes bytes, double one_way,
                                         const Repetitions& repetitions) {
  const MessageProbe probe(context, pair, bytes, one_way);
  const auto sample = std::ranges::find(message_costs, metric, &MessageCost::metric)->sample;
  return self_timed(
      context, pair, [&] { return (probe.*sample)(); }, repetitions);
}

}  // namespace mpitwin::harness

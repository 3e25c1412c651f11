#pragma once

#include <list>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>

#include "mpitwin/trace/accounts/clocks.hpp"
#include "mpitwin/trace/accounts/ledger.hpp"

namespace mpitwin::trace {

/// Is told what a simulated job does, in the order of time, and works out where that time goes.
/// A rank is a lane, and so is each process that runs a non-blocking collective for one.
class Accountant {
 public:
  /// Ranks are the lanes from 0, and other numbers are free for helpers.
  using LaneNumber = long;
  /// Tells a request or flow from the others that exist at the time.
  using Identity = const void*;

  struct Posting {
    bool is_send = false;
    int from = 0;
    int to = 0;
    Bytes bytes = 0;
    /// It does not leave before its receive is posted.
    bool needs_receive = false;
    /// Its sender does not wait for it.
    bool is_buffered = false;
  };
  struct Flow {
    /// Hosts go by the first of their ranks.
    int from = 0;
    int to = 0;
    Bytes bytes = 0;
    double began = 0;
    /// Before its bytes begin to move.
    double delay = 0;
    /// As in Transit.
    double paced = 1;
  };

  explicit Accountant(const std::vector<std::string>& hosts);

  /// What the rank does in MPI from now on is one more call of this name.
  void name_call(int rank, std::string_view name);
  /// `polls` is for tests and probes, whose time passes for a later message's sake.
  void enter(int rank, bool polls, double now);
  void leave(int rank, double now);

  /// Between the two lies the sender's overhead, and between the next two the receiver's.
  void begin_post(LaneNumber number, Identity request, const Posting& posting, double now);
  void end_post(LaneNumber number, double now);
  void begin_completion(LaneNumber number, Identity request, double now);
  void end_completion(LaneNumber number, double now);

  void match(Identity send, Identity receive);
  void begin_flow(Identity identity, const Flow& flow);
  void end_flow(Identity identity, double now);
  void end_helper(LaneNumber lane) { helpers_.erase(lane); }

  /// Once, at the end of the run.
  std::vector<results::Table> finish(double now);

 private:
  struct Message;
  using Messages = std::list<std::shared_ptr<Message>>;
  using Route = std::tuple<int, int, Bytes>;

  struct Message {
    Posting posting;
    /// When it leaves, and then when it arrives.
    Clocks clocks;
    double leaves = 0;
    bool is_held = false;
    bool has_arrived = false;
    /// The end of a non-blocking collective stands for this much transfer.
    double earlier_transfer = 0;
    Messages::iterator place;
  };
  struct Receive {
    Clocks clocks;
    double posted = 0;
  };
  struct Lane {
    int rank = 0;
    bool is_helper = false;
    Clocks clocks;
    /// Up to here its time is booked, but for `polled` seconds.
    double since = 0;
    double polled = 0;
    Ledger::Call* polling_call = nullptr;
    Ledger::Call* call = nullptr;
    bool is_in_call = false;
    bool polls = false;
    double transfer = 0;
    /// The message that it is handing over or taking.
    std::shared_ptr<Message> message;
  };
  /// The latest message from a rank to reach another host.
  struct Arrival {
    Clocks clocks;
    double time = -1;
  };

  Lane* find(LaneNumber lane);
  void book(Lane& lane, Ledger::Part part, double from, double to, Ledger::Call* call);
  void catch_up(Lane& lane, double now);
  void book_blocking(Lane& lane, double began, double now);
  Route route_of(const Posting& posting) const;
  void arrive(Message& message, double delay, double paced, double now);

  Ledger ledger_;
  std::vector<int> host_of_;
  std::vector<Lane> ranks_;
  std::vector<Arrival> arrivals_;
  std::unordered_map<LaneNumber, Lane> helpers_;

  std::unordered_map<Identity, Messages> unmatched_sends_;
  std::unordered_map<Identity, Receive> unmatched_receives_;
  std::unordered_map<Identity, std::shared_ptr<Message>> awaited_;
  std::map<Route, Messages> under_way_;
  std::unordered_map<Identity, Flow> flows_;
};

}  // namespace mpitwin::trace

#include "mpitwin/trace/accounts/accountant.hpp"

#include <algorithm>
#include <utility>

#include "mpitwin/base/index.hpp"

namespace mpitwin::trace {
namespace {

constexpr Ledger::Part transfer_part = &results::TimeParts::transfer;
constexpr Ledger::Part waiting_part = &results::TimeParts::waiting;

}  // namespace

Accountant::Accountant(const std::vector<std::string>& hosts)
    : ledger_(hosts), ranks_(hosts.size()), arrivals_(hosts.size()) {
  std::map<std::string_view, int> first_ranks;
  for (const std::string& host : hosts) {
    const int rank = ranks_[host_of_.size()].rank = count_of(host_of_);
    host_of_.push_back(first_ranks.try_emplace(host, rank).first->second);
  }
}

Accountant::Lane* Accountant::find(LaneNumber lane) {
  if (lane >= 0 && lane < std::ssize(ranks_)) return &ranks_[static_cast<std::size_t>(lane)];
  const auto helper = helpers_.find(lane);
  return helper == helpers_.end() ? nullptr : &helper->second;
}

void Accountant::book(Lane& lane, Ledger::Part part, double from, double to, Ledger::Call* call) {
  if (part == transfer_part) lane.transfer += to - from;
  if (lane.is_helper) return;
  ledger_.book(lane.rank, part, from, to, call != nullptr ? *call : ledger_.call("other calls"),
               lane.message ? &lane.message->posting.bytes : nullptr);
}

/// For time in which the lane waited for no message.
void Accountant::catch_up(Lane& lane, double now) {
  const double since = std::exchange(lane.since, now);
  if (now <= since) return;
  if (!lane.message && lane.polls) {
    lane.polled += now - since;
    lane.polling_call = lane.call;
  } else if (lane.message || lane.is_in_call) {
    book(lane, transfer_part, since, now, lane.is_in_call ? lane.call : nullptr);
    lane.clocks.pay_overhead(now - since);
  } else {
    ledger_.book_computing(lane.rank, since, now);
    lane.clocks.compute(now - since);
  }
}

void Accountant::name_call(int rank, std::string_view name) {
  ++(ranks_[at(rank)].call = &ledger_.call(name))->count;
}

void Accountant::enter(int rank, bool polls, double now) {
  Lane& lane = ranks_[at(rank)];
  catch_up(lane, now);
  lane.is_in_call = true;
  lane.polls = polls;
}

void Accountant::leave(int rank, double now) {
  Lane& lane = ranks_[at(rank)];
  catch_up(lane, now);
  lane.is_in_call = lane.polls = false;
}

Accountant::Route Accountant::route_of(const Posting& posting) const {
  return {host_of_[at(posting.from)], host_of_[at(posting.to)], posting.bytes};
}

void Accountant::begin_post(LaneNumber number, Identity request, const Posting& posting,
                            double now) {
  Lane* lane = find(number);
  if (lane == nullptr) {
    const int rank = posting.is_send ? posting.from : posting.to;
    lane = &(helpers_[number] = {.rank = rank,
                                 .is_helper = true,
                                 .clocks = ranks_[at(rank)].clocks,
                                 .since = now,
                                 .is_in_call = true});
  }
  catch_up(*lane, now);
  awaited_.erase(request);
  if (!posting.is_send) {
    unmatched_receives_[request] = {lane->clocks, now};
    return;
  }
  const auto message = lane->message = std::make_shared<Message>(Message{posting});
  message->is_held = posting.needs_receive;
  if (lane->is_helper && posting.from == posting.to) message->earlier_transfer = lane->transfer;
  Messages& alike = under_way_[route_of(posting)];
  message->place = alike.insert(alike.end(), message);
  unmatched_sends_[request].push_back(message);
  if (!posting.is_buffered) awaited_[request] = message;
  ledger_.count_message(posting.from, posting.to, posting.bytes);
}

void Accountant::end_post(LaneNumber number, double now) {
  Lane* const lane = find(number);
  if (lane == nullptr || !lane->message) return;
  catch_up(*lane, now);
  lane->message->clocks.wait_for(lane->clocks);
  lane->message->leaves = now;
  lane->message.reset();
}

void Accountant::match(Identity send, Identity receive) {
  const auto posted = unmatched_receives_.find(receive);
  const auto sent = unmatched_sends_.find(send);
  if (posted == unmatched_receives_.end() || sent == unmatched_sends_.end()) return;
  Message& message = *(awaited_[receive] = sent->second.front());
  if (std::exchange(message.is_held, false)) {
    message.clocks.wait_for(posted->second.clocks);
    message.leaves = std::max(message.leaves, posted->second.posted);
  }
  unmatched_receives_.erase(posted);
  sent->second.pop_front();
  if (sent->second.empty()) unmatched_sends_.erase(sent);
}

void Accountant::begin_flow(Identity identity, const Flow& flow) { flows_[identity] = flow; }

void Accountant::end_flow(Identity identity, double now) {
  const auto node = flows_.extract(identity);
  if (!node) return;
  // The simulator does not say which message a flow carries, but it began when that one left.
  const Flow& flow = node.mapped();
  const auto alike = under_way_.find({flow.from, flow.to, flow.bytes});
  if (alike == under_way_.end()) return;
  const auto carried = std::ranges::find_if(alike->second, [&flow](const auto& message) {
    return !message->is_held && message->leaves == flow.began;
  });
  if (carried != alike->second.end()) arrive(**carried, flow.delay, flow.paced, now);
}

void Accountant::arrive(Message& message, double delay, double paced, double now) {
  const Route route = route_of(message.posting);
  delay = std::min(delay, now - message.leaves);
  Transit transit{delay, now - message.leaves - delay, paced,
                  std::get<0>(route) != std::get<1>(route)};
  Arrival& before = arrivals_[at(message.posting.from)];
  const bool was_queued = transit.leaves_host && before.time > message.leaves;
  if (was_queued) transit.latency = std::max(delay - (before.time - message.leaves), 0.0);
  message.clocks.cross(transit);

  // A rank's messages take turns on its link, and on a slower one they catch up with each other.
  if (transit.leaves_host && before.time >= 0) {
    const double gap = now - before.time;
    transit.transfer = std::min(transit.transfer, gap);
    transit.latency = was_queued ? gap - transit.transfer : 0;
    before.clocks.follow(transit);
    message.clocks.wait_for(before.clocks);
  }
  if (transit.leaves_host) before = {message.clocks, now};

  message.has_arrived = true;
  const auto alike = under_way_.find(route);
  alike->second.erase(message.place);  // which may end the message
  if (alike->second.empty()) under_way_.erase(alike);
}

/// Until its message `began` to travel, the lane waited for its partner.
void Accountant::book_blocking(Lane& lane, double began, double now) {
  const auto split = [&](double from, double to, Ledger::Call* call) {
    const double turn = std::clamp(began, from, to);
    book(lane, waiting_part, from, turn, call);
    book(lane, transfer_part, turn, to, call);
  };
  const double since = std::exchange(lane.since, now);
  if (lane.polled > 0) split(since - std::exchange(lane.polled, 0), since, lane.polling_call);
  split(since, now, lane.is_in_call ? lane.call : nullptr);
}

void Accountant::begin_completion(LaneNumber number, Identity request, double now) {
  Lane* const lane = find(number);
  const auto node = awaited_.extract(request);
  if (!node) unmatched_receives_.erase(request);  // if it was cancelled
  if (lane == nullptr || !node) return;
  Message& message = *(lane->message = node.mapped());
  if (!message.has_arrived) arrive(message, now - message.leaves, 0, now);
  book_blocking(*lane, message.leaves - message.earlier_transfer, now);
  lane->clocks.wait_for(message.clocks);
}

void Accountant::end_completion(LaneNumber number, double now) {
  Lane* const lane = find(number);
  if (lane == nullptr || !lane->message) return;
  catch_up(*lane, now);
  lane->message.reset();
}

std::vector<results::Table> Accountant::finish(double now) {
  Clocks last;
  for (Lane& lane : ranks_) {
    lane.is_in_call = true;
    lane.call = &ledger_.call("MPI_Finalize");
    lane.message.reset();
    book_blocking(lane, now, now);
    last.wait_for(lane.clocks);
  }
  std::vector<results::Table> tables = ledger_.tables(now);
  tables.push_back(
      results::table_of<results::CausesRow>({last.causes(now, ledger_.mean_computing())}));
  tables.push_back(results::table_of(last.tolerances(now)));
  return tables;
}

}  // namespace mpitwin::trace

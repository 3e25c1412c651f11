#include "mpitwin/plan/playback/shared_flows.hpp"

#include <algorithm>
#include <functional>

#include "mpitwin/base/index.hpp"

namespace mpitwin::plan::playback {

SharedFlows::SharedFlows(const std::vector<double>& lane_bandwidths, Agenda& agenda)
    : agenda_(agenda), lanes_(lane_bandwidths.size()) {
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
    lanes_[lane].bandwidth = lane_bandwidths[lane];
}

int SharedFlows::open_stream(double now, int key, std::span<const int> lanes,
                             twin::RouteValues route) {
  if (idle_streams_.empty()) {
    idle_streams_.push_back(count_of(streams_));
    streams_.emplace_back();
  }
  const int id = idle_streams_.back();
  idle_streams_.pop_back();
  Stream& stream = streams_[at(id)];
  stream.key = key;
  stream.weight = route.latency > 0 ? 1 / route.latency : 1;
  stream.bound = route.bandwidth;
  stream.rate = stream.served = stream.copies = 0;
  stream.served_at = now;
  for (const int lane : lanes) {
    std::vector<Crossing>& members = lanes_[at(lane)].members;
    members.push_back({id, count_of(stream.lanes)});
    stream.lanes.push_back({lane, count_of(members) - 1});
  }
  return id;
}

void SharedFlows::close_stream(int id) {
  Stream& stream = streams_[at(id)];
  for (const Crossing& crossing : stream.lanes) {
    Lane& lane = lanes_[at(crossing.other)];
    const Crossing moved = lane.members[at(crossing.place)] = lane.members.back();
    streams_[at(moved.other)].lanes[at(moved.place)].place = crossing.place;
    lane.members.pop_back();
    if (lane.members.empty()) lane.demand = lane.weight = lane.due = 0;
  }
  stream.lanes.clear();
  stream_of_key_[at(stream.key)] = -1;
  idle_streams_.push_back(id);
}

void SharedFlows::change_load(int id, double copies, double weight) {
  Stream& stream = streams_[at(id)];
  const double more_demand = (copies - stream.copies) * stream.bound;
  const double more_weight = copies * weight - stream.copies * stream.weight;
  stream.copies = copies;
  stream.weight = weight;
  double due = 0;
  for (const Crossing& crossing : stream.lanes) {
    Lane& lane = lanes_[at(crossing.other)];
    const bool was_contended = lane.is_contended();
    lane.demand += more_demand;
    lane.weight += more_weight;
    if (!was_contended && !lane.is_contended()) continue;
    due = std::max(due, lane.due);
    if (!std::exchange(lane.is_stale, true)) stale_lanes_.push_back(crossing.other);
  }
  // Its other lanes lead to the same streams, and must wait as long.
  for (auto each = stream.lanes.begin(); due > 0 && each != stream.lanes.end(); ++each)
    lanes_[at(each->other)].due = std::max(lanes_[at(each->other)].due, due);
  if (copies > 0 && !std::exchange(stream.has_changed, true)) changed_streams_.push_back(id);
}

void SharedFlows::start(double now, int key, std::span<const int> lanes, twin::RouteValues route,
                        const Flow& flow) {
  if (at(key) >= stream_of_key_.size()) stream_of_key_.resize(2 * at(key) + 1, -1);
  int& id = stream_of_key_[at(key)];
  if (id < 0) id = open_stream(now, key, lanes, route);
  Stream& stream = streams_[at(id)];
  const double served = stream.served + stream.rate * (now - stream.served_at);
  stream.transfers.push_back({served + flow.transfer * route.bandwidth, now,
                              static_cast<float>(flow.copies), flow.message});
  std::push_heap(stream.transfers.begin(), stream.transfers.end());
  change_load(id, stream.copies + flow.copies, stream.weight);
}

void SharedFlows::handle(double now, const Happening& event, std::vector<int>& ended) {
  if (event.kind == Happening::Kind::lane_is_due) {
    Lane& lane = lanes_[at(event.subject)];
    lane.is_on_agenda = false;
    if (lane.is_stale) stale_lanes_.push_back(event.subject);
    return;
  }
  Stream& stream = streams_[at(event.subject)];
  if (stream.wakes_at != event.time) return;
  stream.wakes_at = never;
  const double reached = stream.served + stream.rate * (now + tick - stream.served_at);
  std::vector<Transfer>& transfers = stream.transfers;
  double copies = stream.copies;
  for (; !transfers.empty() && transfers.front().end <= reached * (1 + 1e-14);
       transfers.pop_back()) {
    ended.push_back(transfers.front().message);
    copies -= transfers.front().copies;
    std::pop_heap(transfers.begin(), transfers.end());
  }
  if (copies == stream.copies) return set_rate(now, event.subject, stream.rate, 0);
  change_load(event.subject, transfers.empty() ? 0 : copies, stream.weight);
  if (transfers.empty()) close_stream(event.subject);
}

/// An event cannot be taken back, so one that comes too early is let come. A stream that will be
/// shared out again after `interval` aims early, which spares it an event for each gain in rate.
void SharedFlows::set_rate(double now, int id, double rate, double interval) {
  Stream& stream = streams_[at(id)];
  stream.served += stream.rate * (now - stream.served_at);
  stream.served_at = now;
  stream.rate = rate;
  stream.has_changed = false;
  const double left = std::max(stream.transfers.front().end - stream.served, 0.0) / rate;
  if (now + left >= stream.wakes_at) return;
  const bool aims_early = interval > 0 && stream.wakes_at != never && left > 4 * (interval + tick);
  stream.wakes_at = now + (aims_early ? left / 2 : left);
  agenda_.add({stream.wakes_at, id, Happening::Kind::stream_wakes});
}

/// Finds the streams whose rates hang together with those on `first`.
void SharedFlows::gather_from(int first) {
  met_streams_.clear();
  met_lanes_.assign(1, first);
  levels_.clear();
  lanes_[at(first)].met = ++sharing_;
  for (std::size_t next = 0; next < met_lanes_.size(); ++next) {
    Lane& lane = lanes_[at(met_lanes_[next])];
    lane.is_stale = false;
    lane.left = lane.bandwidth;
    lane.open_weight = lane.weight;
    lane.open = count_of(lane.members);
    if (lane.is_contended()) levels_.emplace_back(lane.left / lane.weight, met_lanes_[next]);
    for (const Crossing& member : lane.members) {
      Stream& stream = streams_[at(member.other)];
      if (std::exchange(stream.met, sharing_) == sharing_) continue;
      met_streams_.push_back(member.other);
      bool is_held_by_a_lane = false;
      for (const Crossing& crossing : stream.lanes) {
        Lane& other = lanes_[at(crossing.other)];
        if (!other.is_contended()) continue;
        is_held_by_a_lane = is_held_by_a_lane || other.bandwidth <= stream.bound;
        if (std::exchange(other.met, sharing_) != sharing_) met_lanes_.push_back(crossing.other);
      }
      if (!is_held_by_a_lane) levels_.emplace_back(stream.bound / stream.weight, ~member.other);
    }
  }
}

void SharedFlows::settle(Stream& stream, double level) {
  if (std::exchange(stream.settled, sharing_) == sharing_) return;
  --unsettled_;
  stream.next_rate = std::min(stream.bound, stream.weight * level);
  for (const Crossing& crossing : stream.lanes) {
    Lane& lane = lanes_[at(crossing.other)];
    lane.left -= stream.copies * stream.next_rate;
    lane.open_weight -= stream.copies * stream.weight;
    --lane.open;
  }
}

/// Progressive filling: all rates rise in proportion to their weights, each until it meets its
/// bound or one of its lanes is full. The level at which a lane fills only ever rises.
void SharedFlows::fill() {
  std::ranges::make_heap(levels_, std::greater{});
  for (unsettled_ = met_streams_.size(); unsettled_ > 0;) {
    std::ranges::pop_heap(levels_, std::greater{});
    const auto [level, subject] = levels_.back();
    levels_.pop_back();
    if (subject < 0) {
      settle(streams_[at(~subject)], level);
      continue;
    }
    const Lane& lane = lanes_[at(subject)];
    if (lane.open == 0) continue;
    if (lane.open_weight > 0 && lane.left > level * lane.open_weight * (1 + 1e-9)) {
      levels_.emplace_back(lane.left / lane.open_weight, subject);
      std::ranges::push_heap(levels_, std::greater{});
      continue;
    }
    for (const Crossing& member : lane.members) settle(streams_[at(member.other)], level);
  }
}

void SharedFlows::solve(double now, int lane) {
  constexpr std::size_t few_streams = 16;
  gather_from(lane);
  fill();
  double interval = 0;
  if (met_streams_.size() > few_streams) {
    double turnover = 0;
    for (const int id : met_streams_) {
      const Stream& stream = streams_[at(id)];
      const Transfer& next = stream.transfers.front();
      const double left = next.end - stream.served - stream.rate * (now - stream.served_at);
      turnover += 1 / std::max(now - next.began + left / stream.next_rate, tick);
    }
    interval = laxity_ * count_of(met_streams_) / turnover;
  }
  for (const int id : met_streams_) {
    set_rate(now, id, streams_[at(id)].next_rate, interval);
    for (const Crossing& crossing : streams_[at(id)].lanes)
      lanes_[at(crossing.other)].due = now + interval;
  }
}

void SharedFlows::share(double now) {
  for (const int id : stale_lanes_) {
    Lane& lane = lanes_[at(id)];
    if (!lane.is_stale) continue;
    if (lane.due - now < tick) {
      solve(now, id);
    } else if (!std::exchange(lane.is_on_agenda, true)) {
      agenda_.add({lane.due, id, Happening::Kind::lane_is_due});
    }
  }
  stale_lanes_.clear();
  for (const int id : changed_streams_) {
    Stream& stream = streams_[at(id)];
    if (!std::exchange(stream.has_changed, false) || stream.transfers.empty()) continue;
    double rate = stream.bound;
    for (const Crossing& crossing : stream.lanes) {
      const Lane& lane = lanes_[at(crossing.other)];
      if (lane.is_contended()) rate = std::min(rate, lane.bandwidth * stream.weight / lane.weight);
    }
    set_rate(now, id, rate, 0);
  }
  changed_streams_.clear();
}

double SharedFlows::part_left(double now, int key) const {
  const Stream& stream = streams_[at(stream_of_key_[at(key)])];
  return 1 -
         (stream.served + stream.rate * (now - stream.served_at)) / stream.transfers.front().end;
}

void SharedFlows::set_penalty(int key, double penalty) {
  const int id = stream_of_key_[at(key)];
  change_load(id, streams_[at(id)].copies, 1 / penalty);
}

}  // namespace mpitwin::plan::playback

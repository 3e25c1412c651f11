#include "mpitwin/plan/playback/carrier.hpp"

#include <utility>

namespace mpitwin::plan::playback {

Carrier::Carrier(const std::vector<double>& lane_bandwidths,
                 const std::optional<twin::QueueLimits>& queues)
    : lane_bandwidths_(lane_bandwidths), flows_(lane_bandwidths, agenda_) {
  if (queues) queues_.emplace(*queues);
}

void Carrier::carry(int id, int way, std::span<const int> lanes, twin::Message message,
                    twin::Passage passage) {
  if (idle_slots_.empty()) {
    idle_slots_.push_back(count_of(slots_));
    slots_.emplace_back();
  }
  const int number = idle_slots_.back();
  idle_slots_.pop_back();
  Slot& slot = slots_[at(number)];
  slot.id = id;
  // Queues weigh each message by itself.
  slot.key = queues_ || way < 0 ? number : way;
  slot.is_flowing = false;
  slot.copies = message.copies;
  slot.route = message.route;
  slot.lanes.assign(lanes.begin(), lanes.end());
  now_ = message.now;
  passage.wait += queue(number, message, passage.wait);
  // SimGrid can make no wait out of no latency.
  if (message.route.latency == 0) passage = {0, passage.time()};

  slot.transfer = passage.transfer;
  agenda_.add(
      {now_ + passage.wait, number,
       passage.transfer == 0 ? Happening::Kind::message_arrives : Happening::Kind::message_flows});
}

double Carrier::queue(int number, twin::Message message, double delay) {
  if (!queues_) return 0;
  Slot& slot = slots_[at(number)];
  crossed_.clear();
  for (const int lane : slot.lanes)
    crossed_.push_back({&lane_bandwidths_[at(lane)], lane_bandwidths_[at(lane)]});
  message.links = crossed_;
  const double wait = queues_->admit(*this, number, message, delay);
  if (!twin::Queues::are_built_by(message.bytes)) return wait;
  slot.bytes = message.copies * (message.bytes + twin::smpi_envelope);
  slot.place = count_of(queued_);
  queued_.push_back(number);
  return wait;
}

void Carrier::start_flow(int number) {
  Slot& slot = slots_[at(number)];
  slot.is_flowing = !slot.lanes.empty();
  if (!slot.is_flowing)
    return agenda_.add({now_ + slot.transfer, number, Happening::Kind::message_arrives});
  flows_.start(now_, slot.key, slot.lanes, slot.route, {number, slot.copies, slot.transfer});
}

void Carrier::release(int number) {
  idle_slots_.push_back(number);
  const int place = slots_[at(number)].place;
  if (place < 0) return;
  slots_[at(queued_[at(place)] = queued_.back())].place = place;
  queued_.pop_back();
  slots_[at(number)].place = -1;
}

double Carrier::step(std::vector<int>& woken, std::vector<int>& arrived) {
  now_ = agenda_.take(due_);
  woken.clear();
  arrived.clear();
  for (const Happening& event : due_) {
    if (event.kind == Happening::Kind::sleep_ends) {
      woken.push_back(event.subject);
    } else if (event.kind == Happening::Kind::message_flows) {
      start_flow(event.subject);
    } else if (event.kind == Happening::Kind::message_arrives) {
      arrived.push_back(event.subject);
    } else {
      flows_.handle(now_, event, arrived);
    }
  }
  for (int& each : arrived) {
    release(each);
    each = slots_[at(each)].id;
  }
  if (queues_) queues_->follow(*this, now_);
  return now_;
}

void Carrier::list(std::vector<twin::Queues::Flow>& flows) {
  for (const int number : queued_) {
    const Slot& slot = slots_[at(number)];
    const double left = slot.is_flowing ? flows_.part_left(now_, number) : 1;
    flows.push_back({number, left * slot.bytes, slot.is_flowing});
  }
}

}  // namespace mpitwin::plan::playback

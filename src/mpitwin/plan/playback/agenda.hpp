#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace mpitwin::plan::playback {

/// Events less than this apart happen at once, as they do in SimGrid.
inline constexpr double tick = 1e-9;

struct Happening {
  enum class Kind { sleep_ends, message_flows, message_arrives, stream_wakes, lane_is_due };

  double time = 0;
  int subject = 0;
  Kind kind = Kind::sleep_ends;
};

/// What is yet to happen. It is a radix heap on the bits of the times, so that an event costs much
/// the same among millions, whether they fall together or noise has spread them.
class Agenda {
 public:
  bool empty() const { return occupied_ == 0; }

  double next_time() { return lowest().earliest; }

  /// It must not lie before the latest `take`, unless that left nothing.
  void add(const Happening& event) {
    const auto level =
        static_cast<std::size_t>(std::bit_width(std::max(bits_of(event.time), floor_) ^ floor_));
    Bucket& bucket = buckets_[level];
    bucket.earliest = bucket.events.empty() ? event.time : std::min(bucket.earliest, event.time);
    bucket.events.push_back(event);
    occupied_ |= std::uint64_t{1} << level;
  }

  /// Replaces `due` by the events of the next instant, and returns its time. Those of equal times
  /// come in the order in which they were added.
  double take(std::vector<Happening>& due) {
    due.clear();
    const double now = lowest().earliest;
    while (!empty() && (due.empty() || lowest().earliest < now + tick)) {
      Bucket& bucket = lowest();
      occupied_ &= occupied_ - 1;
      floor_ = std::max(floor_, bits_of(bucket.earliest));
      for (const Happening& event : bucket.events) {
        if (event.time - now < tick) {
          due.push_back(event);
        } else {
          add(event);  // to a lower bucket
        }
      }
      bucket.events.clear();
    }
    if (empty()) floor_ = 0;
    sort_by_time(due);
    return now;
  }

 private:
  struct Bucket {
    std::vector<Happening> events;
    double earliest = 0;
  };

  static std::uint64_t bits_of(double time) { return std::bit_cast<std::uint64_t>(time); }

  static void sort_by_time(std::vector<Happening>& events) {
    constexpr std::size_t few = 32;
    if (std::ranges::is_sorted(events, {}, &Happening::time)) return;
    if (events.size() > few) {
      std::ranges::stable_sort(events, {}, &Happening::time);
      return;
    }
    // That would allocate.
    for (auto next = events.begin(); next != events.end(); ++next) {
      const Happening event = *next;
      auto place = next;
      for (; place != events.begin() && place[-1].time > event.time; --place) *place = place[-1];
      *place = event;
    }
  }

  Bucket& lowest() { return buckets_[static_cast<std::size_t>(std::countr_zero(occupied_))]; }

  /// Bucket i holds the times whose bits differ from `floor_` in the i lowest only.
  std::array<Bucket, 64> buckets_;
  std::uint64_t occupied_ = 0;
  std::uint64_t floor_ = 0;
};

}  // namespace mpitwin::plan::playback

#pragma once

#include <span>
#include <vector>

#include "mpitwin/plan/playback/stage.hpp"

namespace mpitwin::plan::playback {

/// The messages of a playback, and their ways through the platform.
class Cargo {
 public:
  /// From one host to another.
  struct Way {
    topology::HostId from = 0;
    topology::HostId to = 0;
    twin::RouteValues values;
    /// Its place in `lanes_`, where those that flows share come before the fat pipes.
    int first_lane = 0;
    int shared_lanes = 0;
    int lanes = 0;
    /// As in twin::Message.
    bool in_order = false;
  };
  struct Message {
    double bytes = 0;
    /// So many like it travel as one.
    float copies = 1;
    int way = 0;
    twin::Stretch stretch;
  };

  /// `stage` must outlive it.
  explicit Cargo(const Stage& stage);

  /// Between two ranks. Messages are numbered from 0.
  int add(int sender, int receiver, double bytes, double copies = 1,
          const twin::Stretch& stretch = {});

  int size() const { return count_of(messages_); }
  const Message& operator[](int message) const { return messages_[at(message)]; }
  const Way& way_of(const Message& message) const { return ways_[at(message.way)]; }
  std::span<const int> lanes_of(const Way& way) const {
    return std::span(lanes_).subspan(at(way.first_lane), at(way.lanes));
  }

 private:
  int way_between(topology::HostId from, topology::HostId to);

  const Stage* stage_;
  std::vector<Message> messages_;
  std::vector<Way> ways_;
  std::vector<int> lanes_;
  /// The latest way for each hash of its ends. One that was pushed out is only made twice.
  std::vector<int> recent_ways_;
};

}  // namespace mpitwin::plan::playback

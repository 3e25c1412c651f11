#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "mpitwin/results/result.hpp"

/// The names in a series' key that code outside the kernels gives a meaning to. A series with any
/// other name is still shown, exported, plotted and judged.
namespace mpitwin {

namespace kernel_name {
inline constexpr const char* collective = "collective";
inline constexpr const char* congestion = "congestion";
inline constexpr const char* elastic = "elastic";
inline constexpr const char* multicast = "multicast";
inline constexpr const char* p2p_model = "p2p_model";
inline constexpr const char* pair_latency = "pair_latency";
inline constexpr const char* ping_pong = "ping_pong";
inline constexpr const char* saturation = "saturation";
/// Of imported series alone: a stream of messages from one rank to another.
inline constexpr const char* bandwidth = "bandwidth";
}  // namespace kernel_name

namespace level_name {
/// Of another tool's series: each of its hosts lay under a leaf switch of its own.
inline constexpr const char* other_switch = "other_switch";
}  // namespace level_name

namespace metric {
inline constexpr const char* one_way_time = "one_way_time";
inline constexpr const char* send_overhead = "send_overhead";
inline constexpr const char* isend_overhead = "isend_overhead";
inline constexpr const char* receive_overhead = "receive_overhead";
inline constexpr const char* gap = "gap";
inline constexpr const char* late_receiver_send_time = "late_receiver_send_time";
inline constexpr const char* exchange_time = "exchange_time";
inline constexpr const char* completion_time = "completion_time";
inline constexpr const char* mean_rank_time = "mean_rank_time";
inline constexpr const char* bandwidth = "bandwidth";
inline constexpr const char* throughput = "throughput";
inline constexpr const char* reduce_time = "reduce_time";
inline constexpr const char* link_bound = "link_bound";
inline constexpr const char* bound_ratio = "bound_ratio";
inline constexpr const char* timer_overhead = "timer_overhead";
inline constexpr const char* isolated = "isolated";
inline constexpr const char* loaded = "loaded";
inline constexpr const char* isolated_bandwidth = "isolated_bandwidth";
inline constexpr const char* loaded_bandwidth = "loaded_bandwidth";
inline constexpr const char* impact = "impact";
inline constexpr const char* impact_p99 = "impact_p99";
inline constexpr const char* round_trip_time = "round_trip_time";
inline constexpr const char* scale_out_time = "scale_out_time";
inline constexpr const char* spawn_time = "spawn_time";
inline constexpr const char* merge_time = "merge_time";
inline constexpr const char* redistribution_time = "redistribution_time";
inline constexpr const char* break_even = "break_even";
/// Of imported series whose time has no name above.
inline constexpr const char* time = "time";

/// What `ping_pong` can measure.
inline constexpr std::array of_a_message{one_way_time,     send_overhead, isend_overhead,
                                         receive_overhead, gap,           late_receiver_send_time,
                                         exchange_time};
/// A report opens with these.
inline constexpr std::array headlines{one_way_time, completion_time, bandwidth, throughput};
/// These restate a time, or split it up in ways that SMPI, which cannot overlap a call with its
/// transfer, does not share. So no twin is judged on them.
inline constexpr std::array ingredients{
    reduce_time,        send_overhead,   isend_overhead, receive_overhead,        gap,
    exchange_time,      bandwidth,       timer_overhead, late_receiver_send_time, bound_ratio,
    isolated_bandwidth, loaded_bandwidth};

/// Such as "impact_p99". A few samples set a tail, so it moves far more between runs than a median.
inline bool is_percentile(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789.") + 1).ends_with("_p");
}

bool is_among(std::string_view name, const auto& names) {
  return std::ranges::count(names, name) > 0;
}
}  // namespace metric

namespace results {

/// The variant of a run that differs from the plain one: "one_way+device_to_device".
inline std::string with_condition(const std::string& variant, const std::string& condition) {
  return variant.empty() || condition.empty() ? variant + condition : variant + '+' + condition;
}

inline bool is_collective(const Key& key) { return key.kernel == kernel_name::collective; }
inline bool is_stream(const Key& key) {
  return key.kernel == kernel_name::bandwidth && key.variant == "one_way";
}
/// Two ranks that have the network to themselves.
inline bool is_of_a_lone_pair(const Key& key) {
  return key.kernel == kernel_name::ping_pong || key.kernel == kernel_name::p2p_model ||
         key.kernel == kernel_name::pair_latency;
}

/// Whether a twin is to predict it.
inline bool is_judged(const Key& key) {
  // Libraries return at once from a collective that has no data.
  const bool is_empty = is_collective(key) && key.bytes == 0 && !key.variant.starts_with("barrier");
  return !metric::is_among(key.metric, metric::ingredients) && !is_empty;
}

}  // namespace results
}  // namespace mpitwin

#pragma once

#include <cstdint>
#include <string>

#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/typed_table.hpp"

/// The rows of a result's tables. Stored results hold these names, so a new column is optional.
/// Those of `pair_latency` are one whole, in analysis/diagnose/survey.
namespace mpitwin::results {

/// A pair of ranks that was measured for its class of routes.
struct PairRow {
  static constexpr const char* kernel = kernel_name::p2p_model;
  static constexpr const char* name = "pairs";
  std::string level;
  std::string variant;
  std::string host_a;
  std::string host_b;
  /// "representative" or "spot_check".
  std::string role;
  int rank_a = 0;
  int rank_b = 0;
  /// From the representative, relative, at the size where it is greatest.
  double deviation = 0;

  void columns(const auto& column) {
    column("level", level);
    column("variant", variant);
    column("host_a", host_a);
    column("host_b", host_b);
    column("role", role);
    column("rank_a", rank_a, Presence::optional);
    column("rank_b", rank_b, Presence::optional);
    column("deviation", deviation, Presence::optional);
  }
};

/// Switches come before what is below them.
struct HierarchyRow {
  static constexpr const char* kernel = kernel_name::p2p_model;
  static constexpr const char* name = "hierarchy";
  std::string element;
  std::string parent;
  /// "switch" or "host".
  std::string kind;

  void columns(const auto& column) {
    column("name", element);
    column("parent", parent);
    column("kind", kind);
  }
};

struct FitRow {
  static constexpr const char* kernel = kernel_name::p2p_model;
  static constexpr const char* name = "fits";
  std::string level;
  std::string variant;
  std::string model;
  std::string parameters;
  double median_error = 0;
  double worst_error = 0;

  void columns(const auto& column) {
    column("level", level);
    column("variant", variant);
    column("model", model);
    column("parameters", parameters);
    column("median_error", median_error);
    column("worst_error", worst_error);
  }
};

struct ModelRow {
  static constexpr const char* kernel = kernel_name::p2p_model;
  static constexpr const char* name = "model";
  std::string archive;

  void columns(const auto& column) { column("archive", archive); }
};

struct FlowsRow {
  static constexpr const char* kernel = kernel_name::saturation;
  static constexpr const char* name = "flows";
  std::string variant;
  std::string level;
  int flows = 0;
  Bytes message_bytes = 0;

  void columns(const auto& column) {
    column("variant", variant);
    column("level", level);
    column("flows", flows);
    column("message_bytes", message_bytes, Presence::optional);
  }
};

/// One flow of a test of `saturation`, in bytes a second.
struct FlowRateRow {
  static constexpr const char* kernel = kernel_name::saturation;
  static constexpr const char* name = "flow_rates";
  std::string variant;
  std::string level;
  std::string sender;
  std::string receiver;
  double rate = 0;
  /// What the test's first flow got with the network to itself.
  double alone = 0;

  void columns(const auto& column) {
    column("variant", variant);
    column("level", level);
    column("sender", sender);
    column("receiver", receiver);
    column("rate", rate);
    column("alone", alone);
  }
};

/// Round trips from the asker to the hub, behind flows into the hub.
struct ProbeRow {
  static constexpr const char* kernel = kernel_name::congestion;
  static constexpr const char* name = "probe";
  int flows = 0;
  double round_trip_time = 0;
  double throughput = 0;
  std::string asker;
  std::string first_sender;
  std::string hub;

  void columns(const auto& column) {
    column("flows", flows);
    column(metric::round_trip_time, round_trip_time);
    column(metric::throughput, throughput);
    column("asker", asker, Presence::optional);
    column("first_sender", first_sender, Presence::optional);
    column("hub", hub, Presence::optional);
  }
};

/// The kernel's label, if it has one, follows the table's name.
struct RoleRow {
  static constexpr const char* kernel = kernel_name::congestion;
  static constexpr const char* name = "roles";
  std::string host;
  std::string role;

  void columns(const auto& column) {
    column("host", host);
    column("role", role);
  }
};

struct PhaseRow {
  static constexpr const char* kernel = kernel_name::elastic;
  static constexpr const char* name = "timeline";
  std::string phase;
  double start = 0;
  double duration = 0;
  int ranks = 0;
  int hosts = 0;
  double cell_time = 0;

  void columns(const auto& column) {
    column("phase", phase);
    column("start", start);
    column("duration", duration);
    column("ranks", ranks);
    column("hosts", hosts);
    column("cell_time", cell_time, Presence::optional);
  }
};

struct ResizeRow {
  static constexpr const char* kernel = kernel_name::elastic;
  static constexpr const char* name = "resizes";
  int from = 0;
  int to = 0;
  Bytes bytes = 0;
  double moved_bytes = 0;
  double resize_time = 0;
  double spawn_time = 0;
  double merge_time = 0;
  double redistribution_time = 0;
  double iteration_before = 0;
  double iteration_after = 0;
  /// In iterations, or -1 for never.
  double break_even = 0;
  std::string source;
  std::string saves;
  std::string new_hosts;
  std::string freed_hosts;

  void columns(const auto& column) {
    column("from", from);
    column("to", to);
    column("bytes", bytes);
    column("moved_bytes", moved_bytes);
    column("resize_time", resize_time);
    column(metric::spawn_time, spawn_time, Presence::optional);
    column(metric::merge_time, merge_time, Presence::optional);
    column(metric::redistribution_time, redistribution_time);
    column("iteration_before", iteration_before);
    column("iteration_after", iteration_after);
    column(metric::break_even, break_even);
    column("source", source);
    column("saves", saves);
    column("new_hosts", new_hosts);
    column("freed_hosts", freed_hosts);
  }
};

struct PlanRow {
  static constexpr const char* kernel = kernel_name::multicast;
  static constexpr const char* name = "plans";
  std::string variant;
  std::string algorithm;
  std::string reason;
  Bytes bytes = 0;
  int chunks = 0;
  int fan_out = 0;
  std::int64_t messages = 0;

  void columns(const auto& column) {
    column("variant", variant);
    column("algorithm", algorithm);
    column("reason", reason);
    column("bytes", bytes);
    column("chunks", chunks);
    column("fan_out", fan_out);
    column("messages", messages);
  }
};

struct WinnerRow {
  static constexpr const char* kernel = kernel_name::multicast;
  static constexpr const char* name = "winners";
  std::string winner;
  std::string runner_up;
  Bytes bytes = 0;
  int members = 0;
  double time = 0;
  double lead = 0;
  double bound_ratio = 0;

  void columns(const auto& column) {
    column("winner", winner);
    column("runner_up", runner_up);
    column("bytes", bytes);
    column("members", members);
    column("time", time);
    column("lead", lead);
    column(metric::bound_ratio, bound_ratio);
  }
};

/// What an emulated link carried.
struct LinkRow {
  static constexpr const char* kernel = "emulation";
  static constexpr const char* name = "links";
  std::string from;
  std::string to;
  double payload_rate = 0;
  std::uint64_t bytes_up = 0;
  std::uint64_t bytes_down = 0;
  std::uint64_t drops = 0;
  std::uint64_t retransmissions = 0;

  void columns(const auto& column) {
    column("from", from);
    column("to", to);
    column("payload_rate", payload_rate);
    column("bytes_up", bytes_up);
    column("bytes_down", bytes_down);
    column("drops", drops);
    column("retransmissions", retransmissions);
  }
};

/// A series' median with the emulated links left unshaped.
struct ControlRow {
  static constexpr const char* kernel = "emulation";
  static constexpr const char* name = "control";
  std::string series;
  double median = 0;

  void columns(const auto& column) {
    column("series", series);
    column("median", median);
  }
};

/// One a rank.
struct HostRow {
  static constexpr const char* kernel = "launch";
  static constexpr const char* name = "placement";
  std::string host;

  void columns(const auto& column) { column("host", host); }
};

/// One for each real rank: what it may run on, as in kernels::Seat.
struct BindingRow {
  static constexpr const char* kernel = "launch";
  static constexpr const char* name = "binding";
  std::string host;
  std::string cpus;
  std::string cores;
  std::string numa_domains;
  std::string sockets;

  void columns(const auto& column) {
    column("host", host);
    column("cpus", cpus);
    column("cores", cores);
    column("numa_domains", numa_domains);
    column("sockets", sockets);
  }
};

/// How the ranks of an imported job shared hosts.
struct SharingRow {
  static constexpr const char* kernel = "import";
  static constexpr const char* name = "placement";
  int ranks = 0;
  int ranks_per_host = 0;

  void columns(const auto& column) {
    column("ranks", ranks);
    column("ranks_per_host", ranks_per_host);
  }
};

}  // namespace mpitwin::results

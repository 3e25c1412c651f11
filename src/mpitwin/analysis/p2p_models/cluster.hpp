#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/analysis/p2p_models/point_to_point.hpp"
#include "mpitwin/results/result.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::p2p_models {

/// The models of one kind of route through one switch, or within a host, from one launch.
struct RouteModel {
  std::string level;
  std::string variant;
  topology::RouteKind kind;
  std::vector<fitting::Knot> measured;
  std::vector<Fit> fits;

  bool operator==(const RouteModel&) const = default;
};

/// What the kernel `p2p_model` estimates.
struct ClusterModel {
  /// The whole topology as SimGrid XML. It only tells which route model a pair of hosts has.
  std::string network;
  /// Those of its hosts that the job ran on.
  std::vector<std::string> hosts;
  /// Routes whose `difference` is within this counted as one kind.
  double tolerance = 0;
  std::vector<RouteModel> routes;

  bool operator==(const ClusterModel&) const = default;
};

/// The stored form: a line with a version and a checksum, and a Boost.Serialization text archive.
inline constexpr int archive_version = 1;
std::string to_archive(const ClusterModel& model);
bool is_archive(std::string_view text);
/// Throws InputError, naming `file`, if the text is cut off, corrupt or from a newer release.
ClusterModel from_archive(std::string_view text, const std::string& file);

/// With the route models of all launches. Throws InputError if `p2p_model` did not run.
ClusterModel cluster_model_of(const results::Result& result, const std::string& file);

/// `platform`'s hosts, switches and links for ClusterModel::network.
std::string network_text(topology::Topology platform);

/// Answers for any two hosts of the topology, whether or not the job ran on them.
class Predictor {
 public:
  /// An empty `model` takes interpolation if it was fitted, and else the one that fits best.
  /// Throws InputError if it was not fitted.
  Predictor(ClusterModel cluster, const std::string& model);

  /// One class of pairs, with a model from each launch.
  struct Class {
    std::vector<const RouteModel*> launches;
    std::vector<const Fit*> fits;

    const RouteModel& route() const { return *launches.front(); }
    /// The median over the launches.
    double time(double bytes) const;
  };
  struct Match {
    const Class* found = nullptr;
    /// Otherwise no such route was measured under that switch, and the most similar stands in.
    bool is_own = false;
  };

  /// Throws InputError for a host with itself, or two hosts, if no such pair was measured.
  Match match(topology::HostId a, topology::HostId b) const;

  const ClusterModel& cluster() const { return cluster_; }
  const topology::Topology& network() const { return network_; }

  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor() = default;

 private:
  ClusterModel cluster_;
  topology::Topology network_;
  topology::Hierarchy hierarchy_;
  std::map<std::string, std::vector<Class>> classes_of_level_;
};

/// The all-pairs table of the job's hosts, with a time for each of `sizes`.
enum class TableForm { text, csv };
inline constexpr int most_tabulated_hosts = 2048;
std::string all_pairs_table(const Predictor& predictor, const std::vector<Bytes>& sizes,
                            TableForm form);

}  // namespace mpitwin::p2p_models

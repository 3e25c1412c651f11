#include "mpitwin/analysis/calibrate/collectives/implied.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mpitwin/base/fitting/gauss_newton.hpp"
#include "mpitwin/plan/collectives/forecast.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/topology/generate.hpp"

namespace mpitwin::calibrate {
namespace {

/// What calibration takes it to be where nothing shows it.
constexpr Bytes implied_eager_limit = 64 * KiB;
/// Times that miss by much more than this are taken to have a cause of their own.
constexpr double usual_miss = 0.2;

/// A message's costs, from the logarithms that are fitted.
struct MessageModel {
  explicit MessageModel(const std::vector<double>& logs)
      : latency(std::exp(logs[0])),
        byte_time(std::exp(logs[1])),
        overhead(latency / 2 / (1 + std::exp(logs[2]))),
        handshake(latency * std::exp(logs[3])),
        handshake_size(std::exp(logs[4])),
        reduce_time(std::exp(logs[5])) {}

  /// The protocol's switches are not known, so its cost sets in gradually.
  twin::Cost at(double bytes) const {
    const double call = bytes < implied_eager_limit ? overhead : 0;
    return {bytes, latency + handshake * bytes / (bytes + handshake_size) + bytes * byte_time,
            call,  call,
            call,  bytes * byte_time};
  }

  double latency;
  double byte_time;
  double overhead;
  double handshake;
  double handshake_size;
  double reduce_time;
};

std::vector<Bytes> implied_sizes(Bytes largest) {
  std::vector<Bytes> sizes;
  for (Bytes bytes = 1; bytes <= largest; bytes *= 2) sizes.push_back(bytes);
  return sizes;
}

/// The logarithm of each measured time over the model's.
std::vector<double> misses_of(const MessageModel& model, const std::vector<CollectiveTime>& times) {
  const int most = std::ranges::max(transformed(times, &CollectiveTime::ranks));
  topology::Topology platform = topology::flat(most, {.link = {1 / model.byte_time, 0}});
  for (const char* limit : {"smpi/async-small-thresh", "smpi/send-is-detached-thresh"})
    platform.config[limit] = std::to_string(implied_eager_limit);
  const auto cost_at = [&model](Bytes bytes) { return model.at(static_cast<double>(bytes)); };
  const twin::Twin twin{.levels = {{.reference = {0, 1 / model.byte_time},
                                    .costs = transformed(implied_sizes(GiB), cost_at)}},
                        .node = twin::Node{1e18, model.reduce_time}};
  return transformed(times, [&](const CollectiveTime& time) {
    std::vector<topology::HostId> hosts(at(time.ranks()));
    std::iota(hosts.begin(), hosts.end(), 0);
    const auto forecast =
        plan::collectives::Forecaster(twin, platform, hosts)
            .time(time.collective, time.bytes(), {time.forced.value_or(twin::Choice{})},
                  !time.series->loop.empty());
    const bool is_mean = time.series->key.metric == metric::mean_rank_time;
    return std::log(time.seconds / std::max(is_mean ? forecast.mean : forecast.slowest, 1e-12));
  });
}

MessageModel fitted_to(const std::vector<CollectiveTime>& times) {
  // Of the order of a cluster's, each with how far off it may well be, as a logarithm. A call takes
  // a twentieth of the latency, near what calibration assumes beside a lone ping-pong.
  const std::vector<double> usual{std::log(2e-6), std::log(1e-10),      std::log(9.0),
                                  std::log(3.0),  std::log(32.0 * KiB), std::log(2e-10)};
  const std::vector<double> doubt{5, 5, 1, 1.5, 1.5, 1};
  return MessageModel(fitting::least_squares_from(usual, [&](const std::vector<double>& logs) {
    std::vector<double> all = transformed(misses_of(MessageModel(logs), times), [](double miss) {
      return std::copysign(std::sqrt(2 * (std::hypot(1, miss / usual_miss) - 1)), miss);
    });
    for (std::size_t i = 0; i < logs.size(); ++i) all.push_back((logs[i] - usual[i]) / doubt[i]);
    return all;
  }));
}

}  // namespace

std::optional<ImpliedMessages> messages_implied_by(const std::vector<CollectiveTime>& times) {
  std::vector<CollectiveTime> known = times;
  std::erase_if(known,
                [](const CollectiveTime& time) { return !time.forced || time.ranks_per_node > 1; });
  const std::vector<Bytes> sizes = transformed(known, &CollectiveTime::bytes);
  if (sizes.size() < 4 ||
      std::ranges::max(sizes) < 64 * std::max<Bytes>(std::ranges::min(sizes), 8))
    return std::nullopt;

  const MessageModel model = fitted_to(known);
  ImpliedMessages implied{.reduce_time = model.reduce_time};
  for (const double miss : misses_of(model, known)) implied.error += miss * miss;
  implied.error = std::sqrt(implied.error / count_of(known));
  for (const Bytes bytes : implied_sizes(std::max(std::ranges::max(sizes), 16 * MiB))) {
    const twin::Cost cost = model.at(static_cast<double>(bytes));
    implied.metrics[metric::one_way_time].averages[bytes].add(cost.time);
    if (cost.send == 0) continue;
    for (const char* call : {metric::send_overhead, metric::receive_overhead})
      implied.metrics[call].averages[bytes].add(cost.send);
  }
  return implied;
}

void mark_as_implied(const ImpliedMessages& implied, Calibration& calibration) {
  for (twin::Level& level : calibration.twin.levels) level.sizes.clear();
  calibration.twin.error = std::max(implied.error, calibration.twin.error.value_or(0));
  calibration.protocol.measured = false;
  calibration.notes.push_back(fmt::format(
      "no ping-pong was measured, so messages are inferred from the named algorithms, which they "
      "explain to within {:.0f}% (one standard deviation)",
      100 * std::expm1(implied.error)));
}

}  // namespace mpitwin::calibrate

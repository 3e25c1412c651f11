#include "mpitwin/kernels/congestion/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::kernels::congestion {
namespace {

using Names = std::vector<std::string>;
using plan::CongestorPattern;

struct TestKind {
  std::string_view name;
  Operation operation;
  bool measures_bandwidth;
  bool has_random_rings;
};

constexpr std::array test_kinds{
    TestKind{"ring_latency", Operation::exchange, false, true},
    TestKind{"get_latency", Operation::get, false, true},
    TestKind{"ring_bandwidth", Operation::exchange, true, true},
    TestKind{"put_bandwidth", Operation::put, true, true},
    TestKind{"ring_bandwidth_sync", Operation::exchange_and_barrier, true, true},
    TestKind{"natural_ring_bandwidth", Operation::exchange, true, false},
    TestKind{"allreduce", Operation::allreduce, false, false},
    TestKind{"alltoall", Operation::alltoall, true, false}};

template <class Kinds>
Names names_of(const Kinds& kinds) {
  Names names;
  for (const auto& kind : kinds) names.emplace_back(kind.name);
  return names;
}

class StudyReader {
 public:
  StudyReader(scenario::Keys& keys, const Job& job)
      : keys_(keys),
        job_(job),
        mode_(keys.choice("mode", "loaded", {"loaded", "isolated", "congestors", "probe"})),
        fuses_(keys.flag("fuse_window", job.is_simulated)) {}

  Study read() {
    study_.label = keys_.text("label", "");
    const double duration = keys_.seconds("duration", job_.is_simulated ? 0.01 : 60);
    if (mode_ == "congestors") study_.duration = duration;
    const std::vector<int> node_of_rank = read_nodes();
    read_probe(node_of_rank);
    read_split(node_of_rank);
    read_congestors();
    read_tests();
    return std::move(study_);
  }

 private:
  std::vector<int> read_nodes() {
    if (!keys_.flag("node_per_rank", false)) {
      study_.nodes = job_.hosts;
      return job_.host_of_rank;
    }
    std::vector<int> node_of_rank(at(job_.ranks()));
    std::iota(node_of_rank.begin(), node_of_rank.end(), 0);
    for (const int rank : node_of_rank) study_.nodes.push_back(job_.host_of(rank));
    return node_of_rank;
  }

  plan::VictimPlacement read_placement() {
    const std::string name =
        keys_.choice("placement", "random", {"random", "contiguous", "interleaved"});
    if (name == "random") return plan::VictimPlacement::random;
    return name == "contiguous" ? plan::VictimPlacement::contiguous
                                : plan::VictimPlacement::interleaved;
  }

  void read_congestor_names(double share) {
    const Names all(plan::congestor_names.begin(), plan::congestor_names.end());
    constexpr int wanted = 4;  // the first of them
    const int nodes = count_of(study_.nodes);
    const int fit = std::clamp(plan::congesting_nodes(nodes, share) / 2, 1, wanted);
    Names& names = study_.congestor_names;
    names = keys_.choices("congestors", {all.begin(), all.begin() + fit}, all);
    if (share == 0) {
      names.clear();
    } else if (fit < wanted && !keys_.has("congestors")) {
      study_.remarks.push_back(fmt::format(
          "each congestor needs two nodes, so of the four usual ones these {} nodes run only {}",
          nodes, join(names, ", ")));
    }
  }

  void read_probe(const std::vector<int>& node_of_rank) {
    if (keys_.flag("probe", mode_ == "loaded") || mode_ == "probe") {
      study_.probe_ranks = plan::node_slices(node_of_rank).front();
    }
  }

  void read_split(const std::vector<int>& node_of_rank) {
    double share = keys_.number("congestor_share", 0.8, 0, 1);
    if (share == 1 && mode_ != "congestors") {
      keys_.refuse("congestor_share", "leaves no victim; for that, set mode = \"congestors\"");
    }
    if (mode_ == "isolated" || mode_ == "probe") share = 0;
    if (mode_ == "congestors" && !keys_.has("congestor_share")) share = 1;
    if (mode_ == "congestors" && share == 0) keys_.refuse("congestor_share", "leaves no congestor");
    read_congestor_names(share);

    const plan::CongestionSplitOptions options{count_of(study_.congestor_names), share,
                                               read_placement(), job_.seed};
    if (mode_ == "probe") return;
    try {
      study_.split = plan::congestion_split(node_of_rank, options);
    } catch (const InputError& error) {
      const bool shares_hosts = count_of(study_.nodes) < job_.ranks();
      keys_.refuse(
          "congestors",
          fmt::format("cannot be placed: {}{}", error.what(),
                      shares_hosts ? " (node_per_rank = true counts ranks as nodes)" : ""));
    }
  }

  void require_burst_fits(const std::string& key, Bytes bytes, int window) const {
    if (bytes <= limits::message_bytes / at(window)) return;
    keys_.refuse(key, fmt::format("makes bursts of {} messages of {}, and the limit is {}", window,
                                  format_bytes(bytes), format_bytes(limits::message_bytes)));
  }

  void read_congestors() {
    const Bytes size = keys_.bytes("congestor_size", 4 * KiB, limits::message_bytes);
    if (size == 0) keys_.refuse("congestor_size", "must be at least 1 B");
    // A burst as large as a victim's, unless a hub would need more than 64 MiB for them.
    const std::size_t nodes =
        study_.split.congestors.empty() ? 1 : study_.split.congestors.front().nodes.size();
    const Bytes burst = std::min<Bytes>(MiB, 64 * MiB / nodes);
    const int window = keys_.integer(
        "congestor_window", static_cast<int>(std::clamp<Bytes>(burst / size, 1, 256)), 1, 65536);
    require_burst_fits("congestor_window", size, window);
    // While each node has its turn at a hub, an alltoall sends a burst for every pair.
    const bool is_dear = job_.is_simulated && burst < MiB;
    const int warm_up = keys_.integer("congestor_warm_up", is_dear ? 1 : 2, 1, limits::repetitions);
    // Without queues a receipt would take no time to speak of, but as long to simulate as a burst.
    const bool send_receipts =
        job_.is_simulated && job_.platform && twin::read_terms(*job_.platform).queues;
    for (const std::string& name : study_.congestor_names) {
      const auto pattern = static_cast<CongestorPattern>(
          std::ranges::find(plan::congestor_names, name) - plan::congestor_names.begin());
      study_.congestors.push_back({pattern, size, window, fuses_, warm_up, send_receipts});
      if (is_dear && pattern == CongestorPattern::alltoall && !keys_.has("congestor_window"))
        study_.congestors.back().window = static_cast<int>(std::clamp<Bytes>(MiB / size, 1, 256));
    }
  }

  std::vector<Bytes> read_sizes(const TestKind& kind) {
    const Bytes latency = keys_.bytes("latency_size", 8, limits::message_bytes);
    const Bytes bandwidth = keys_.bytes("bandwidth_size", 128 * KiB, limits::message_bytes);
    const Bytes alltoall = keys_.bytes("alltoall_size", 4 * KiB, limits::message_bytes);
    const Bytes usual = kind.operation == Operation::alltoall ? alltoall
                        : kind.measures_bandwidth             ? bandwidth
                                                              : latency;
    std::vector<Bytes> sizes = keys_.sizes("sizes", {usual}, limits::message_bytes);
    if (kind.operation == Operation::allreduce) {
      for (Bytes& bytes : sizes) bytes = std::max<Bytes>((bytes + 7) / 8, 1) * sizeof(double);
      std::ranges::sort(sizes);
      sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
    }
    return sizes;
  }

  /// Every victim takes samples, so the more there are, the fewer each needs to take.
  Test read_test(const TestKind& kind) {
    const auto ranks = static_cast<int>(std::max<std::ptrdiff_t>(
        std::ranges::count(study_.split.group_of_rank, plan::CongestionSplit::victim), 1));
    const int usual_rings = job_.is_simulated ? std::clamp(2048 / ranks, 6, 30) : 30;
    const int rings = keys_.integer("rings", usual_rings, 1, limits::repetitions / 4);
    if (rings < 30 && !keys_.has("rings")) {
      study_.remarks.push_back(
          fmt::format("with {} victims, a sample of {} random rings was simulated", ranks, rings));
    }
    const int window = keys_.integer("window", 8, 1, 65536);
    const bool is_alltoall = kind.operation == Operation::alltoall;

    Repetitions defaults{{.minimum = rings, .max_time = 10}, 1};
    int samples = kind.measures_bandwidth ? 2 : 25;
    if (job_.is_simulated) {
      // A simulator shares out all bandwidth anew for each message, which is costly at scale.
      samples = kind.measures_bandwidth ? 1 : std::clamp(128 / ranks, 2, samples);
      if (kind.measures_bandwidth) defaults.warm_up = 0;
      if (is_alltoall) defaults.rule.minimum = std::clamp(4096 / ranks / ranks, 1, rings);
    }
    defaults.rule.maximum = (ranks <= 16 ? 4 : 1) * defaults.rule.minimum;
    return {.name = std::string(kind.name),
            .operation = kind.operation,
            .measures_bandwidth = kind.measures_bandwidth,
            .window = kind.measures_bandwidth && !is_alltoall ? window : 1,
            .fuse_window = fuses_,
            .rings = kind.has_random_rings ? rings : 0,
            .samples_in_visit = keys_.integer("samples", samples, 1, limits::repetitions),
            .repetitions = read_repetitions(keys_, defaults)};
  }

  void add_tests(const TestKind& kind, std::vector<Test>& tests) {
    Test test = read_test(kind);
    for (const Bytes bytes : read_sizes(kind)) {
      require_burst_fits("window", bytes, test.window);
      test.bytes = bytes;
      tests.push_back(test);
    }
  }

  void read_tests() {
    const Names all = names_of(test_kinds);
    const Names victims =
        keys_.choices("victims", {"ring_latency", "ring_bandwidth_sync", "allreduce"}, all);
    const Names others = keys_.choices("tests", keys_.has("victims") ? victims : all, all);
    std::vector<Test> unused;  // all keys are checked in every mode
    for (const TestKind& kind : test_kinds) {
      const bool is_loaded = mode_ == "loaded" && std::ranges::count(victims, kind.name) > 0;
      const bool is_isolated =
          (mode_ == "loaded" || mode_ == "isolated") && std::ranges::count(others, kind.name) > 0;
      add_tests(kind, is_loaded     ? study_.loaded_tests
                      : is_isolated ? study_.isolated_tests
                                    : unused);
    }
    Random order(job_.seed);
    order.shuffle(study_.loaded_tests);
    order.shuffle(study_.isolated_tests);
  }

  scenario::Keys& keys_;
  const Job& job_;
  std::string mode_;
  bool fuses_;
  Study study_;
};

Bytes most_memory(const Study& study, const Job& job) {
  Bytes most = 0;
  for (const auto* tests : {&study.loaded_tests, &study.isolated_tests}) {
    for (const Test& test : *tests) {
      most = std::max(most, test.memory(count_of(study.split.victims.nodes)));
    }
  }
  if (job.is_simulated) return most;  // the other buffers are folded
  if (!study.probe_ranks.empty()) most = std::max(most, most_probe_flows * probe_burst);
  for (std::size_t group = 0; group < study.congestors.size(); ++group) {
    const int ranks = count_of(study.split.congestors[group].nodes);
    most = std::max(most, plan::congestor_memory(study.congestors[group], ranks));
  }
  return most;
}

std::vector<Work> work_of(const Study& study) {
  std::vector<Work> work;
  const auto add = [&work](const Test& test, int series) {
    const double messages = 2.0 * test.samples_in_visit * test.window;
    work.push_back({series, messages, messages * static_cast<double>(test.bytes),
                    test.longest_pause / 2, test.repetitions});
  };
  for (const Test& test : study.loaded_tests) add(test, 2);
  for (const Test& test : study.isolated_tests) add(test, 1);
  const Repetitions once{{.minimum = 1, .maximum = 1, .max_time = 0}, 0};
  if (study.duration) work.push_back({.waiting = *study.duration / 2, .repetitions = once});
  if (!study.probe_ranks.empty()) work.push_back({.waiting = 1, .repetitions = once});
  return work;
}

double messages_of(const Study& study) {
  const auto victims = static_cast<double>(
      std::ranges::count(study.split.group_of_rank, plan::CongestionSplit::victim));
  const double congestors = static_cast<double>(study.split.group_of_rank.size()) - victims;
  const auto of_victims = [&](const Test& test) {
    const double peers =
        test.operation == Operation::alltoall ? count_of(study.split.victims.nodes) : 4;
    return victims * test.repetitions.rule.minimum *
           (4 + peers * (test.samples_in_visit + test.repetitions.warm_up));
  };
  // Every congestor has several turns at its hub, and meanwhile an alltoall goes round as often.
  const double turns =
      study.split.congestors.empty() ? 0 : count_of(study.split.congestors.front().nodes);
  double messages = 0;
  for (const Test& test : study.loaded_tests) messages += 2 * of_victims(test) + congestors * turns;
  for (const Test& test : study.isolated_tests) messages += of_victims(test);
  return messages;
}

Prepared prepare(scenario::Keys& keys, const Job& job) {
  const Study study = StudyReader(keys, job).read();
  return {study,          most_memory(study, job), 1,
          work_of(study), messages_of(study),      reads_quick_sharing(keys, job)};
}

}  // namespace

Bytes Test::memory(int slice_ranks) const {
  return bytes * at(window) * (operation == Operation::alltoall ? 2 * at(slice_ranks) : 3);
}

Kernel describe() {
  return {.name = kernel_name::congestion,
          .summary = "How much other ranks' load slows latency, bandwidth and allreduce",
          .metrics = {metric::isolated, metric::loaded, metric::impact, metric::impact_p99,
                      metric::isolated_bandwidth, metric::loaded_bandwidth, metric::throughput,
                      metric::round_trip_time},
          .prepare = prepare};
}

}  // namespace mpitwin::kernels::congestion

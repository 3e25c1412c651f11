#include "mpitwin/results/gpcnet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/stats/order.hpp"
#include "mpitwin/base/tabular.hpp"
#include "mpitwin/results/catalogue.hpp"

namespace mpitwin::results {
namespace {

struct GpcnetName {
  std::string_view variant;
  std::string_view name;
  /// GPCNeT divides the time of a step by the messages that a rank sends in it.
  double messages = 1;
};

constexpr std::array gpcnet_tests{GpcnetName{"ring_latency", "RR Two-sided Lat", 2},
                                  GpcnetName{"get_latency", "RR Get Lat", 2},
                                  GpcnetName{"ring_bandwidth", "RR Two-sided BW"},
                                  GpcnetName{"put_bandwidth", "RR Put BW"},
                                  GpcnetName{"ring_bandwidth_sync", "RR Two-sided BW+Sync"},
                                  GpcnetName{"natural_ring_bandwidth", "Nat Two-sided BW"},
                                  GpcnetName{"allreduce", "Multiple Allreduce"},
                                  GpcnetName{"alltoall", "Multiple Alltoall"}};

constexpr std::array gpcnet_congestors{
    GpcnetName{"alltoall", "Alltoall"},     GpcnetName{"incast", "Two-sided Incast"},
    GpcnetName{"put_incast", "Put Incast"}, GpcnetName{"get_broadcast", "Get Bcast"},
    GpcnetName{"allreduce", "Allreduce"},   GpcnetName{"broadcast", "Two-sided Bcast"}};

/// The rate at which all the bytes moved, which is also what the impact compares.
double overall_rate(const stats::Histogram& rates) {
  double seconds_per_byte = 0;
  for (const auto& bin : rates.bins())
    seconds_per_byte += static_cast<double>(bin.count) / bin.mean();
  return static_cast<double>(rates.count()) / seconds_per_byte;
}

std::string boxed_table(const std::string& title, const std::vector<Row>& rows) {
  if (rows.size() == 1) return {};
  std::vector<std::size_t> widths(rows.front().size(), 12);
  widths.front() = 31;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string rule = "+";
  for (const std::size_t width : widths) rule += std::string(width + 2, '-') + '+';

  std::string text =
      fmt::format("\n+{0:-^{1}}+\n|{2:^{1}}|\n{3}\n", "", rule.size() - 2, title, rule);
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text += fmt::format("| {:>{}} ", row[i], widths[i]);
    text += "|\n" + rule + '\n';
  }
  return text;
}

/// The tables of the series that have one label.
class GpcnetTables {
 public:
  GpcnetTables(const Result& result, std::string label)
      : result_(result), label_(std::move(label)) {}

  std::string text() const {
    return boxed_table("Isolated Network Tests", test_rows(metric::isolated)) +
           boxed_table("Network Tests running with Congestion Tests", test_rows(metric::loaded)) +
           boxed_table("Congestion Tests", congestor_rows()) +
           boxed_table("Key Results: Congestion Impact Factor", impact_rows());
  }

 private:
  std::vector<const Series*> series_of(const GpcnetName& test, const std::string& metric) const {
    std::vector<const Series*> found;
    for (const Series& series : result_.series) {
      const Key& key = series.key;
      if (key.kernel == kernel_name::congestion && key.level == label_ &&
          key.variant == test.variant && key.metric == metric) {
        found.push_back(&series);
      }
    }
    std::ranges::sort(found, {}, &Series::key);
    return found;
  }

  const Series* beside(const Series& series, const std::string& suffix) const {
    Key key = series.key;
    key.metric += suffix;
    return result_.find(key);
  }

  static std::string title(const GpcnetName& test, const Series& series) {
    return fmt::format("{} ({} B)", test.name, series.key.bytes);
  }

  /// A rate's tail is its slow end.
  static Row rate_row(std::string name, double average, const stats::Histogram& rates) {
    return {std::move(name), fmt::format("{:.1f}", average / MiB),
            fmt::format("{:.1f}", rates.quantile(0.01) / MiB), "MiB/s/rank"};
  }

  std::vector<Row> test_rows(const std::string& metric) const {
    std::vector<Row> rows{{"Name", "Avg", "99%", "Units"}};
    for (const GpcnetName& test : gpcnet_tests) {
      for (const Series* series : series_of(test, metric)) {
        if (const Series* bandwidth = beside(*series, "_bandwidth")) {
          const stats::Histogram rates = bandwidth->merged();
          rows.push_back(rate_row(title(test, *series), overall_rate(rates), rates));
          continue;
        }
        const stats::Histogram times = series->merged();
        const double scale = 1e6 / test.messages;
        rows.push_back({title(test, *series), fmt::format("{:.1f}", times.mean() * scale),
                        fmt::format("{:.1f}", times.quantile(0.99) * scale), "usec"});
      }
    }
    return rows;
  }

  std::vector<Row> congestor_rows() const {
    std::vector<Row> rows{{"Name", "Avg", "99%", "Units"}};
    for (const GpcnetName& congestor : gpcnet_congestors) {
      for (const Series* series : series_of(congestor, metric::throughput)) {
        const stats::Histogram rates = series->merged();
        rows.push_back(rate_row(title(congestor, *series), rates.mean(), rates));
      }
    }
    return rows;
  }

  static std::string factor(const Series* impact) {
    if (impact == nullptr) return {};
    const std::vector<double> launches = impact->launch_medians();
    std::string median = fmt::format("{:.1f}X", stats::median(launches));
    if (launches.size() < 2) return median;
    const stats::Interval interval = stats::median_interval(launches);
    return fmt::format("{} [{:.2f}, {:.2f}]", median, interval.low, interval.high);
  }

  std::vector<Row> impact_rows() const {
    std::vector<Row> rows{{"Name", "Avg", "99%"}};
    for (const GpcnetName& test : gpcnet_tests) {
      for (const Series* series : series_of(test, "impact")) {
        rows.push_back({title(test, *series), factor(series), factor(beside(*series, "_p99"))});
      }
    }
    return rows;
  }

  const Result& result_;
  std::string label_;
};

}  // namespace

std::string gpcnet_text(const Result& result) {
  std::set<std::string> labels;
  for (const Series& series : result.series) {
    if (series.key.kernel == kernel_name::congestion) labels.insert(series.key.level);
  }
  if (labels.empty()) throw InputError("this result holds no congestion test");

  const auto& hosts = result.provenance.hosts;
  std::string text = fmt::format(
      "Test with {} MPI ranks ({} nodes), back end {}\n"
      "RR = random ring, Nat = natural ring, Lat = half the time of a step, BW = bandwidth,\n"
      "BW+Sync = bandwidth with barrier, [low, high] = interval over launches\n",
      hosts.size(), std::set(hosts.begin(), hosts.end()).size(), result.provenance.backend);
  if (!result.is_complete()) text += "PARTIAL: " + result.failure + '\n';
  for (const std::string& label : labels) {
    if (!label.empty()) text += '\n' + label + ":\n";
    text += GpcnetTables(result, label).text();
  }
  for (const Note& note : result.notes) {
    if (note.kernel != kernel_name::congestion && !note.kernel.empty()) continue;
    text +=
        fmt::format("\n{}: {}\n", note.kind == Note::Kind::warning ? "warning" : "note", note.text);
  }
  return text;
}

}  // namespace mpitwin::results

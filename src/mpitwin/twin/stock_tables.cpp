#include "mpitwin/twin/stock_tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/twin/terms/queues.hpp"

namespace mpitwin::twin {
namespace {

/// One of SMPI's tables, "size:value[:slope];...". An entry holds above its size.
class SizeTable {
 public:
  explicit SizeTable(const std::string& text) {
    for (const std::string_view entry : split(text, ';')) {
      std::vector<double> numbers;
      for (const std::string_view word : split(entry, ':'))
        numbers.push_back(parse_number(trim(word)).value_or(NAN));
      if (numbers.size() < 2 || std::isnan(numbers[0])) continue;
      numbers.resize(3);
      lines_[numbers[0]] = {numbers[1], numbers[2]};
    }
  }

  double operator()(double bytes) const {
    if (lines_.empty()) return NAN;
    auto line = lines_.lower_bound(bytes);
    if (line != lines_.begin()) --line;
    return line->second.first + line->second.second * bytes;
  }
  bool is_always(double value) const {
    return std::ranges::all_of(
        lines_, [value](const auto& line) { return line.second == std::pair(value, 0.0); });
  }

 private:
  std::map<double, std::pair<double, double>> lines_;
};

}  // namespace

bool has_factor_tables(const OptionText& option) {
  return !SizeTable(option("smpi/lat-factor")).is_always(1) ||
         !SizeTable(option("smpi/bw-factor")).is_always(1);
}

bool tables_describe(const Level& level, const OptionText& option) {
  const SizeTable latency(option("smpi/lat-factor"));
  const SizeTable bandwidth(option("smpi/bw-factor"));
  const SizeTable send(option("smpi/os"));
  const SizeTable isend(option("smpi/ois"));
  const SizeTable receive(option("smpi/or"));
  if (!has_factor_tables(option) && send.is_always(0) && isend.is_always(0) && receive.is_always(0))
    return true;
  return std::ranges::all_of(level.costs, [&](const Cost& cost) {
    const double size = cost.bytes + smpi_envelope;
    const double time = send(cost.bytes) + latency(size) * level.reference.latency +
                        size / bandwidth(size) / level.reference.bandwidth + receive(cost.bytes);
    // Only the ends of its lines hold for MPI_Isend.
    const double most_isend = std::ranges::max(level.costs, {}, &Cost::isend).isend;
    return cost.bytes > limits::message_bytes ||
           (std::abs(time - cost.time) <= 0.02 * cost.time &&
            isend(cost.bytes) <= most_isend + 0.02 * cost.time);
  });
}

}  // namespace mpitwin::twin

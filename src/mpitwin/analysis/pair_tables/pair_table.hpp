#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The all-pairs tables that sites' own benchmarks write.
namespace mpitwin::pair_tables {

/// The hosts are positions in `PairTable::hosts`, and differ.
struct PairValue {
  int from = 0;
  int to = 0;
  double value = 0;
};

struct PairTable {
  /// In the order in which the file names them.
  std::vector<std::string> hosts;
  /// One-way seconds, and bytes a second. A pair may be missing or repeated.
  std::vector<PairValue> latencies;
  std::vector<PairValue> bandwidths;
  /// The file did not give a unit, so only the values' ratios are known.
  bool has_assumed_unit = false;
  /// What was left out or assumed, for the user.
  std::vector<std::string> remarks;
};

/// What the file does not tell.
struct Options {
  /// Such as "us" and "MB/s"; where no heading names the quantities, in the order of the columns.
  std::vector<std::string> units;
  /// The headings of the columns to take, of several with latencies or with bandwidths.
  std::vector<std::string> columns;
};

inline constexpr int most_hosts = 16'384;

/// Rows of source, destination and values, or matrices. Throws InputError.
PairTable read(std::string_view text, const std::string& file, const Options& options = {});

}  // namespace mpitwin::pair_tables

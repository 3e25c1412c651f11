#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "mpitwin/analysis/pair_tables/pair_table.hpp"
#include "mpitwin/base/error.hpp"

/// What the words around a table of pairs say of it.
namespace mpitwin::pair_tables {

/// What a column's numbers are.
struct Measure {
  bool is_bandwidth = false;
  /// Seconds or bytes a second for each of its units.
  std::optional<double> unit;
  bool is_round_trip = false;
  std::size_t column = 0;
};

struct RowColumns {
  std::size_t from = 0;
  std::size_t to = 1;
  std::optional<std::size_t> size;
  /// It is as `model export` writes it: in seconds, and with its names made safe.
  bool is_own = false;
};

/// Nothing unless these are the headings of a source, a destination and something more.
std::optional<RowColumns> row_columns(const std::vector<std::string>& headings);

/// At most one latency and one bandwidth. The headings tell which columns they are. Otherwise they
/// are those from `first` on, and the options tell what they hold or, for a lone one, the first of
/// the `titles` that names a quantity. Throws InputError with a question if nothing does.
std::vector<Measure> measures_of(const std::vector<std::string>& headings, std::size_t first,
                                 const std::vector<std::string>& titles, const Options& options,
                                 const Location& where);

}  // namespace mpitwin::pair_tables

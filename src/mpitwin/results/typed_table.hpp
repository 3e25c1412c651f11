#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/results/result.hpp"

/// Tables as vectors of structs. A row type gives its table's `kernel` and `name`, and its
/// `columns(column)` calls `column(name, member)` for each member; results/rows.hpp has them all.
namespace mpitwin::results {

/// Given after the member, `optional` lets a stored table lack the column.
enum class Presence { required, optional };

template <class Row>
Table table_of(std::vector<Row> rows) {
  Table table{.kernel = Row::kernel, .name = Row::name};
  for (Row& row : rows) {
    row.columns([&]<class Cell>(const char* column, Cell& cell, Presence = {}) {
      if constexpr (std::is_arithmetic_v<Cell>) {
        table.numbers[column].push_back(static_cast<double>(cell));
      } else {
        table.texts[column].push_back(std::move(cell));
      }
    });
  }
  return table;
}

/// Throws InputError if a required column is missing, or if a count is none.
template <class Row>
std::vector<Row> rows_of(const Table& table) {
  std::vector<Row> rows(table.rows());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].columns([&]<class Cell>(const char* column, Cell& cell, Presence presence = {}) {
      const bool is_stored = table.numbers.contains(column) || table.texts.contains(column);
      if (presence == Presence::optional && !is_stored) return;
      if constexpr (std::is_arithmetic_v<Cell>) {
        const double value = table.number_column(column)[i];
        if (std::integral<Cell> && (value < 0 || value != std::floor(value) ||
                                    value >= std::ldexp(1, std::numeric_limits<Cell>::digits))) {
          throw InputError("the result's table '" + table.name + "' is corrupt");
        }
        cell = static_cast<Cell>(value);
      } else {
        cell = table.text_column(column)[i];
      }
    });
  }
  return rows;
}

/// One for each launch and each time that its kernel ran.
template <class Row>
std::vector<const Table*> tables_of(const Result& result) {
  return result.tables_named(Row::kernel, Row::name);
}

/// Those of all launches, in order.
template <class Row>
std::vector<Row> rows_of(const Result& result) {
  std::vector<Row> all;
  for (const Table* table : tables_of<Row>(result)) {
    for (Row& row : rows_of<Row>(*table)) all.push_back(std::move(row));
  }
  return all;
}

}  // namespace mpitwin::results

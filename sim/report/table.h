#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/core/results.h"

namespace warpline::report {

inline bool is_number(const Value& value) {
  return std::holds_alternative<std::int64_t>(value) || std::holds_alternative<double>(value);
}

/// Text, or a number with the way that people read it. Numbers align right, sort by value and reach CSV in full.
struct Cell {
  Cell() = default;
  Cell(std::string words) : text(std::move(words)) {}
  Cell(const char* words) : text(words) {}
  Cell(double value, std::string shown) : text(std::move(shown)), number(value) {}
  Cell(double value, Unit unit);
  Cell(const Statistic& statistic);

  std::string text;
  std::optional<double> number;
};

struct Table {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;  ///< a row may be short
  bool folded = false;                  ///< a page shows only its title until that is clicked

  bool is_numeric(size_t column) const;
};

/// A row an item and a column a name; an item that lacks a statistic gets an empty cell.
Table tabulate(std::string title, const std::list<Results>& items, const std::vector<std::string>& names);

/// Aligned columns, without colour. Text in the last column wraps to keep within `width`.
std::string to_text(const Table& table, int width = 1000);

/// Text that a spreadsheet would take for a formula gets a leading apostrophe.
std::string to_csv(const Table& table);
/// One row of it, without the end of line.
std::string csv_fields(const std::vector<Cell>& cells);

}  // namespace warpline::report

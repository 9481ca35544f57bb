#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/core/results.h"

namespace warpline::report {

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
};

/// A row an item and a column a name; an item that lacks a statistic gets an empty cell.
Table tabulate(std::string title, const std::list<Results>& items, const std::vector<std::string>& names);

/// Aligned columns, without colour.
std::string to_text(const Table& table);

/// Text that a spreadsheet would take for a formula gets a leading apostrophe.
std::string to_csv(const Table& table);
std::string csv_line(const std::vector<Cell>& cells);

}  // namespace warpline::report

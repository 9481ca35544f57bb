#include "sim/report/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/text.h"

namespace warpline::report {
namespace {

std::string csv_field(const Cell& cell) {
  if (cell.number) {
    const double value = *cell.number;
    if (std::isnan(value)) return "";
    return value == std::trunc(value) && std::abs(value) < 1e19 ? fmt::format("{:.0f}", value)
                                                                : fmt::format("{}", value);
  }
  std::string text = cell.text;
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start != std::string::npos && text.find_first_of("=+-@") == start) text.insert(0, "'");
  // Some spreadsheets also split at semicolons and tabs.
  if (text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + "\"";
}

}  // namespace

Cell::Cell(double value, Unit unit)
    : Cell(value, std::isnan(value) ? "" : format_quantity(value, unit == Unit::Cycles ? Unit::None : unit)) {}

Cell::Cell(const Statistic& statistic)
    : Cell(is_number(statistic.value) ? Cell(statistic.number(), statistic.unit) : Cell(statistic.str())) {}

bool Table::is_numeric(size_t column) const {
  return std::ranges::any_of(rows, [&](const auto& row) { return column < row.size() && row[column].number; });
}

Table tabulate(std::string title, const std::list<Results>& items, const std::vector<std::string>& names) {
  Table table{std::move(title)};
  for (const std::string& name : names) table.columns.push_back(in_words(name));
  for (const Results& item : items) {
    std::vector<Cell>& row = table.rows.emplace_back();
    for (const std::string& name : names) row.push_back(item.find(name) ? Cell(*item.find(name)) : Cell());
  }
  return table;
}

std::string to_text(const Table& table, int width) {
  constexpr int gap = 2, narrowest_last = 30;
  const std::vector<Cell> header(table.columns.begin(), table.columns.end());
  std::vector<int> widths;
  std::vector<bool> numeric;
  for (const std::string& column : table.columns) {
    numeric.push_back(table.is_numeric(widths.size()));
    widths.push_back(text_width(column));
  }
  for (const std::vector<Cell>& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], text_width(printable(row[i].text)));
  }

  std::string text;
  const auto add_row = [&](const std::vector<Cell>& row) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      std::string shown = printable(row[i].text);
      if (i + 1 == widths.size() && !numeric[i]) {
        // Long text in the last column goes on underneath.
        const int indent = text_width(line);
        const std::vector<std::string> parts = wrap(shown, std::max(narrowest_last, width - indent));
        for (const std::string& part : parts) line += (&part == parts.data() ? "" : "\n" + repeat(" ", indent)) + part;
      } else {
        line += (numeric[i] ? pad_left(shown, widths[i]) : pad_right(shown, widths[i])) + repeat(" ", gap);
      }
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  };
  add_row(header);
  for (const std::vector<Cell>& row : table.rows) add_row(row);
  return text;
}

std::string csv_line(const std::vector<Cell>& cells) {
  std::string line;
  for (const Cell& cell : cells) line += (&cell == cells.data() ? "" : ",") + csv_field(cell);
  return line + "\n";
}

std::string to_csv(const Table& table) {
  std::string text = csv_line({table.columns.begin(), table.columns.end()});
  for (std::vector<Cell> row : table.rows) {
    row.resize(table.columns.size());
    text += csv_line(row);
  }
  return text;
}

}  // namespace warpline::report

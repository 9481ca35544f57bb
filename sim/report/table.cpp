#include "sim/report/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/report/text.h"

namespace warpline::report {
namespace {

using Rows = std::vector<std::vector<Cell>>;

std::vector<int> column_widths(const Rows& header, const Rows& body) {
  std::vector<int> widths(header.front().size());
  for (const Rows* rows : {&header, &body}) {
    for (const std::vector<Cell>& row : *rows) {
      for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], text_width(printable(row[i].text)));
    }
  }
  return widths;
}

/// Two rows, with the last word of each heading under the rest.
Rows stacked_header(const std::vector<std::string>& columns) {
  Rows rows(2);
  for (const std::string& column : columns) {
    const size_t last_word = column.rfind(' ') + 1;
    rows[0].emplace_back(column.substr(0, last_word > 0 ? last_word - 1 : 0));
    rows[1].emplace_back(column.substr(last_word));
  }
  return rows;
}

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
  constexpr int gap = 2, narrowest_last = 24;
  std::vector<bool> numeric(table.columns.size());
  for (size_t i = 0; i < numeric.size(); ++i) numeric[i] = table.is_numeric(i);
  Rows header = {{table.columns.begin(), table.columns.end()}};
  std::vector<int> widths = column_widths(header, table.rows);
  if (std::reduce(widths.begin(), widths.end()) + gap * (std::ssize(widths) - 1) > width &&
      std::ranges::count(numeric, true) > 2) {
    header = stacked_header(table.columns);
    widths = column_widths(header, table.rows);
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
  std::ranges::for_each(header, add_row);
  std::ranges::for_each(table.rows, add_row);
  return text;
}

std::string csv_fields(const std::vector<Cell>& cells) {
  std::string line;
  for (const Cell& cell : cells) line += (&cell == cells.data() ? "" : ",") + csv_field(cell);
  return line;
}

std::string to_csv(const Table& table) {
  std::string text = csv_fields({table.columns.begin(), table.columns.end()}) + "\n";
  for (std::vector<Cell> row : table.rows) {
    row.resize(table.columns.size());
    text += csv_fields(row) + "\n";
  }
  return text;
}

}  // namespace warpline::report

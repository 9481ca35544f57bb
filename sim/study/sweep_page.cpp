#include "sim/study/sweep_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "sim/report/scale.h"
#include "sim/report/text.h"

namespace warpline::study {
namespace {

using namespace report;
using Curve = Findings::Curve;

constexpr size_t most_curves = 8;

/// A dimension's value as typed, which sorts as the number that it stands for.
Cell key_cell(const Sweep& sweep, size_t point, size_t dimension) {
  const double number = sweep.dimensions()[dimension].numbers[sweep.coordinate(point, dimension)];
  return std::isnan(number) ? Cell(sweep.value(point, dimension)) : Cell(number, sweep.value(point, dimension));
}

/// The headline statistics worth plotting, the most telling first.
std::vector<std::string> plotted_statistics(const Findings& findings) {
  std::vector<std::string> changing, steady;
  for (const std::string& name : findings.sweep().headline()) {
    const Findings::Column* column = findings.column(name);
    if (!column || !column->texts.empty()) continue;
    const auto [low, high] = finite_range(column->numbers);
    std::vector<std::string>& names = low < high ? changing : steady;
    names.insert(name == "ipc" && findings.has_knees() ? names.begin() : names.end(), name);
  }
  steady.resize(std::min<size_t>(1, steady.size()));
  return changing.empty() ? steady : changing;
}

/// Plain numbers get the same decimals all down a column, so that their points line up.
std::function<Cell(size_t point)> cell_maker(const Findings::Column& column) {
  if (!column.texts.empty()) return [&](size_t point) { return Cell(column.texts[point]); };
  const double largest = finite_range(column.numbers).second;
  const bool whole = std::ranges::none_of(column.numbers, [](double number) { return number > std::floor(number); });
  const bool fixed =
      (column.unit == Unit::None || column.unit == Unit::Cycles) && !whole && largest > 0 && largest < 1000;
  return [&column, fixed, largest](size_t point) {
    const double number = column.numbers[point];
    if (!fixed || std::isnan(number)) return Cell(number, column.unit);
    return Cell(number, fmt::format("{:.{}f}", number, 3 - static_cast<int>(std::floor(std::log10(largest)))));
  };
}

Table points_table(const Findings& findings, size_t most_statistics, size_t most_rows) {
  const Sweep& sweep = findings.sweep();
  Table table;
  if (sweep.size() > most_rows)
    table.title = fmt::format("The first {} points of {}; --csv has them all", most_rows, sweep.size());
  for (const Dimension& dimension : sweep.dimensions()) table.columns.push_back(dimension.key);
  std::vector<std::function<Cell(size_t)>> columns;
  for (const std::string& name : sweep.headline()) {
    if (!findings.column(name) || columns.size() == most_statistics) continue;
    columns.push_back(cell_maker(*findings.column(name)));
    table.columns.push_back(in_words(name));
  }
  const bool all_well = std::ranges::all_of(findings.outcomes(), &Outcome::has_results);
  if (!all_well) table.columns.emplace_back("status");
  for (size_t point = 0; point < std::min(sweep.size(), most_rows); ++point) {
    std::vector<Cell>& row = table.rows.emplace_back();
    for (size_t d = 0; d < sweep.dimensions().size(); ++d) row.push_back(key_cell(sweep, point, d));
    for (const auto& cell_at : columns) row.push_back(cell_at(point));
    if (!all_well) row.emplace_back(findings.outcomes()[point].word());
  }
  return table;
}

/// Why points have no results, with those of one reason together.
void add_failures(Page& page, const Findings& findings, size_t most) {
  const Sweep& sweep = findings.sweep();
  std::map<std::string, size_t> counts;
  for (const Outcome& outcome : findings.outcomes()) {
    if (!outcome.has_results()) ++counts[outcome.text];
  }
  Table table{.title = counts.size() > most ? "Some of the points without results" : "Points without results",
              .columns = {"point", "reason"}};
  for (size_t point = 0; point < sweep.size() && table.rows.size() < most; ++point) {
    const auto entry = counts.extract(findings.outcomes()[point].text);
    if (!entry) continue;
    std::vector<std::string> values(sweep.dimensions().size());
    for (size_t d = 0; d < values.size(); ++d) values[d] = sweep.value(point, d);
    const std::string more = entry.mapped() > 1 ? fmt::format(" and {} more", entry.mapped() - 1) : "";
    table.rows.push_back({fmt::format("{}{}", fmt::join(values, ", "), more), entry.key()});
  }
  if (!table.rows.empty()) page.blocks.emplace_back(std::move(table));
}

/// Values that grow by factors, not by steps, get a logarithmic axis.
Axis axis_of(const Dimension& dimension) {
  if (!dimension.is_numeric()) return {.label = dimension.key, .names = dimension.values};
  std::vector<double> sorted = dimension.numbers;
  std::ranges::sort(sorted);
  const bool by_factors =
      sorted.front() > 0 && sorted.back() > 64 * sorted.front() && sorted[(sorted.size() - 1) / 2] < sorted.back() / 5;
  return {dimension.key, dimension.unit, by_factors};
}

void mark_knee(Plot& plot, const Knee& knee, double most_warps) {
  if (knee.reached)
    plot.marks.push_back({knee.at.setting, fmt::format("knee at {}", value_label(plot.x, knee.at.setting))});
  if (plot.x.logarithmic) return;
  const auto bound = [&](double warps) {
    return Series::Point{warps, std::min(warps * knee.ipc_per_warp, knee.peak_ipc)};
  };
  plot.series.insert(plot.series.begin(),
                     {"Little's law",
                      {bound(0), bound(std::min(knee.predicted_warps, most_warps)), bound(most_warps)},
                      Series::Style::Guide});
}

Plot curves_plot(const Findings& findings, const std::string& name) {
  const Dimension& along = findings.sweep().dimensions()[findings.main_dimension()];
  const Findings::Column& column = *findings.column(name);
  const std::vector<Curve>& curves = findings.curves();
  const size_t shown = std::min(curves.size(), most_curves);
  Plot plot{fmt::format("{} against {}", in_words(name), along.key), axis_of(along), {in_words(name), column.unit}};
  if (shown < curves.size()) plot.title += fmt::format(", {} curves of {}", shown, curves.size());
  const bool by_name = !plot.x.names.empty();
  const bool ordered = !std::isnan(along.numbers.front());
  for (size_t i = 0; i < shown; ++i) {
    const Curve& curve = curves[i * (curves.size() - 1) / std::max<size_t>(1, shown - 1)];
    Series series{.name = curve.name, .style = ordered ? Series::Style::Line : Series::Style::Scatter};
    for (size_t j = 0; j < curve.points.size(); ++j) {
      series.points.push_back(
          {by_name ? static_cast<double>(j) : along.numbers[j], column.numbers[curve.points[j]], curve.name});
    }
    std::ranges::sort(series.points, {}, &Series::Point::x);
    plot.series.push_back(std::move(series));
    if (name != "ipc" || !curve.knee || by_name) continue;
    if (shown == 1) {
      mark_knee(plot, *curve.knee, finite_range(along.numbers).second);
    } else if (curve.knee->reached) {
      plot.series.back().name += fmt::format(" (knee at {})", value_label(plot.x, curve.knee->at.setting));
    }
  }
  return plot;
}

HeatMap heat_map(const Findings& findings, const std::string& name) {
  const Dimension &rows = findings.sweep().dimensions()[0], &columns = findings.sweep().dimensions()[1];
  return {.title = in_words(name),
          .x = {.label = columns.key, .names = columns.values},
          .y = {.label = rows.key, .names = rows.values},
          .unit = findings.column(name)->unit,
          .values = findings.column(name)->numbers};
}

void add_knees(Page& page, const Findings& findings, size_t most) {
  const size_t along = findings.main_dimension();
  const std::string& key = findings.sweep().dimensions()[along].key;
  if (findings.curves().size() == 1) {
    const Knee& knee = *findings.curves().front().knee;
    const std::string place =
        fmt::format("{:.0f} warps an SM ({}={})", knee.at.warps, key, findings.sweep().value(knee.at.point, along));
    page.blocks.emplace_back(Note{
        "Knee", knee.reached ? fmt::format("{}, where IPC is {:.3g}; more warps add under 5%.", place, knee.at.ipc)
                             : fmt::format("not reached; IPC is {:.3g} and still rising at {}.", knee.at.ipc, place)});
    page.blocks.emplace_back(
        Note{"Little's law",
             fmt::format("predicts {:.1f} warps: a peak IPC of {:.3g} over {:.3g} a warp at the fewest warps.",
                         knee.predicted_warps, knee.peak_ipc, knee.ipc_per_warp)});
    return;
  }
  Table table{"Knees, in warps an SM", {"curve", "knee", "Little's law", "IPC", key}};
  for (const Curve& curve : findings.curves()) {
    if (!curve.knee || table.rows.size() == most) continue;
    const Knee& knee = *curve.knee;
    table.rows.push_back({curve.name,
                          Cell(knee.at.warps, fmt::format("{}{:.0f}", knee.reached ? "" : "over ", knee.at.warps)),
                          Cell(knee.predicted_warps, fmt::format("{:.1f}", knee.predicted_warps)),
                          Cell(knee.at.ipc, Unit::None), key_cell(findings.sweep(), knee.at.point, along)});
  }
  page.blocks.emplace_back(std::move(table));
}

/// A sweep's record speaks for one config only.
void note_unchecked_configs(Page& page, const Findings& findings) {
  const Findings::Column* checked = findings.column("checked");
  if (!checked || !findings.sweep().varies_config()) return;
  const auto& dimensions = findings.sweep().dimensions();
  const size_t config = std::ranges::find(dimensions, "config", &Dimension::key) - dimensions.begin();
  std::set<std::string> names;
  for (size_t point = 0; point < checked->texts.size(); ++point) {
    if (checked->texts[point] == "false") names.insert(findings.sweep().value(point, config));
  }
  if (names.empty()) return;
  page.blocks.emplace_back(Note{"Unchecked", fmt::format("no real hardware has checked {}.", fmt::join(names, ", "))});
}

}  // namespace

Page sweep_page(const Findings& findings, const Record& record, Detail detail) {
  Page page = start_page(record);
  note_unchecked_configs(page, findings);
  const std::vector<std::string> plotted =
      findings.sweep().size() > 1 ? plotted_statistics(findings) : std::vector<std::string>();
  if (detail == Detail::Screen) {
    page.blocks.emplace_back(points_table(findings, 6, 256));
    add_failures(page, findings, 10);
    if (!plotted.empty()) page.blocks.emplace_back(curves_plot(findings, plotted.front()));
    if (findings.has_knees()) add_knees(page, findings, 32);
    return page;
  }
  if (findings.has_knees()) add_knees(page, findings, 1000);
  for (const std::string& name : plotted) {
    page.blocks.emplace_back(curves_plot(findings, name));
    if (name == plotted.front() && findings.sweep().dimensions().size() == 2)
      page.blocks.emplace_back(heat_map(findings, name));
  }
  page.blocks.emplace_back(Heading{"Points"});
  page.blocks.emplace_back(points_table(findings, 20, 20'000));
  add_failures(page, findings, 1000);
  add_provenance(page, record);
  return page;
}

}  // namespace warpline::study

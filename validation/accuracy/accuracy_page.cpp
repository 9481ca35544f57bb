#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "validation/accuracy/comparison.h"

namespace warpline::validation {
namespace {

using report::Cell;
using report::Series;

Series& series_named(report::Plot& plot, const std::string& name, Series::Style style) {
  const auto found = std::ranges::find(plot.series, name, &Series::name);
  return found != plot.series.end() ? *found : plot.series.emplace_back(Series{name, {}, style});
}

report::Plot scatter_plot(const std::list<Results>& kernels) {
  report::Plot plot{
      "Simulated against measured cycles", {"measured", Unit::Cycles, true}, {"simulated", Unit::Cycles, true}};
  std::vector<double> measured;
  for (const Results& kernel : kernels) {
    measured.push_back(kernel.number("measured_cycles"));
    series_named(plot, kernel.text("part"), Series::Style::Scatter)
        .points.push_back(
            {measured.back(), kernel.number("cycles"), kernel.text("program") + ": " + kernel.text("name")});
  }
  const auto [least, greatest] = std::ranges::minmax(measured);
  plot.series.push_back({"", {{least, least}, {greatest, greatest}}, Series::Style::Guide});
  return plot;
}

/// Workloads named `NAME ... warps=N` are points of a curve.
report::Plot warp_curves(const std::list<Results>& kernels) {
  constexpr std::string_view key = " warps=";
  report::Plot plot{
      "Throughput against resident warps", {"warps an SM"}, {"warp instructions a cycle", Unit::None, true}};
  for (const Results& kernel : kernels) {
    const std::string& program = kernel.text("program");
    const size_t at = program.rfind(key), first_parameter = program.find(' ');
    if (at == std::string::npos) continue;
    const std::string curve = program.substr(first_parameter, at - first_parameter);
    const double warps = std::strtod(program.c_str() + at + key.size(), nullptr),
                 work = kernel.number("warp_instructions");
    series_named(plot, "simulated" + curve, Series::Style::Line)
        .points.push_back({warps, work / kernel.number("cycles")});
    series_named(plot, "measured" + curve, Series::Style::Scatter)
        .points.push_back({warps, work / kernel.number("measured_cycles")});
  }
  return plot;
}

Cell cell_or_blank(const Results& kernel, const std::string& name) {
  const Statistic* found = kernel.find(name);
  return found ? Cell(*found) : Cell();
}

report::Table cycles_table(const std::list<Results>& kernels) {
  report::Table table{"Cycles", {"program", "launch", "kernel", "part", "measured", "simulated", "error"}};
  for (const Results& kernel : kernels) {
    table.rows.push_back({kernel.text("program"), Cell(kernel.number("launch"), Unit::None), kernel.text("name"),
                          kernel.text("part"), Cell(kernel.number("measured_cycles"), Unit::None),
                          Cell(kernel.number("cycles"), Unit::None), error_cell(kernel.number("error"))});
  }
  return table;
}

report::Table counters_table(const std::list<Results>& kernels) {
  const std::vector<std::pair<std::string, std::string>> shown{{"warp_instructions", "instructions"},
                                                               {"l1_hit_rate", "L1 hits"},
                                                               {"l2_hit_rate", "L2 hits"},
                                                               {"dram_read_bytes", "DRAM read"},
                                                               {"dram_write_bytes", "DRAM written"}};
  report::Table table{"Counters: measured, then simulated", {"kernel"}};
  for (const auto& [name, heading] : shown) table.columns.insert(table.columns.end(), {heading, "sim."});
  for (const Results& kernel : kernels) {
    auto& row = table.rows.emplace_back(1, kernel.text("name"));
    for (const auto& [name, heading] : shown)
      row.insert(row.end(), {cell_or_blank(kernel, "measured_" + name), cell_or_blank(kernel, name)});
  }
  return table;
}

}  // namespace

report::Table error_table(std::string title, const Results& results) {
  return report::tabulate(std::move(title), results.items("parts"),
                          {"name", "count", "mean_error", "p90_error", "worst_error"});
}

Cell error_cell(double error) { return {error, fmt::format("{:+.1f}%", 100 * error)}; }

report::Page accuracy_page(const report::Record& record, report::Detail detail) {
  constexpr size_t few_kernels = 20;
  report::Page page = report::start_page(record);
  const std::list<Results>& kernels = record.results.items("kernels");
  const report::Table summary = error_table("Error in cycles", record.results);
  if (detail == report::Detail::Screen) {
    if (kernels.size() <= few_kernels) page.blocks.emplace_back(counters_table(kernels));
    page.blocks.insert(page.blocks.end(), {cycles_table(kernels), summary});
    return page;
  }
  page.blocks.emplace_back(summary);
  const report::Plot curves = warp_curves(kernels);
  if (record.results.items("parts").size() > 1 || curves.series.empty())
    page.blocks.emplace_back(scatter_plot(kernels));
  if (!curves.series.empty()) page.blocks.emplace_back(curves);
  page.blocks.insert(page.blocks.end(), {cycles_table(kernels), counters_table(kernels)});
  report::add_provenance(page, record);
  return page;
}

}  // namespace warpline::validation

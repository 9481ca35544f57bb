#include "sim/study/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace warpline::study {
namespace {

using report::Cell;

constexpr int csv_format = 1;

/// The columns of a CSV file, taken in as they turn up. The first cell put in a column stays.
class CsvColumns {
 public:
  const std::vector<Cell>& names() const { return names_; }

  void put(std::vector<Cell>& row, const std::string& name, Cell cell) {
    const auto [place, fresh] = places_.emplace(name, names_.size());
    if (fresh) names_.emplace_back(name);
    row.resize(names_.size());
    if (row[place->second].text.empty()) row[place->second] = std::move(cell);
  }

  void put_all(std::vector<Cell>& row, const Results& results, const std::string& prefix = "") {
    for (const Statistic& statistic : results.statistics()) put(row, prefix + statistic.name, statistic);
    for (const Results::Child& child : results.children()) {
      if (!child.is_list) put_all(row, child.items.front(), prefix + child.name + ".");
    }
  }

 private:
  std::vector<Cell> names_;
  std::map<std::string, size_t> places_;
};

/// A plain number stays one, so that a minus sign does not get it guarded as a formula.
Cell as_typed(const std::string& text) {
  double number = NAN;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end && !std::isnan(number) ? Cell(number, text) : Cell(text);
}

void describe_point(Results& item, const Sweep& sweep, size_t point) {
  Results& values = item.group("values");
  for (size_t d = 0; d < sweep.dimensions().size(); ++d) {
    values.add(sweep.dimensions()[d].key, sweep.value(point, d), Unit::None, "A varied key's value, as typed");
  }
}

}  // namespace

Findings::Findings(const Sweep& sweep, const PointStore& store, std::vector<Outcome> outcomes)
    : sweep_(sweep), store_(store), outcomes_(std::move(outcomes)) {
  for (size_t point = 0; point < outcomes_.size(); ++point) keep_figures(point, store_.results(outcomes_[point]));

  std::tuple<bool, size_t> best_claim;
  for (size_t d = 0; d < sweep_.dimensions().size(); ++d) {
    std::vector<Curve> curves = curves_along(d);
    const bool warps = std::ranges::any_of(curves, [](const Curve& curve) { return curve.knee.has_value(); });
    const std::tuple claim(warps, sweep_.dimensions()[d].values.size());
    if (claim < best_claim) continue;
    best_claim = claim;
    main_dimension_ = d;
    has_knees_ = warps;
    curves_ = std::move(curves);
  }
}

size_t Findings::count(Outcome::Status status) const { return std::ranges::count(outcomes_, status, &Outcome::status); }

const Findings::Column* Findings::column(const std::string& name) const {
  const auto found = columns_.find(name);
  return found == columns_.end() ? nullptr : &found->second;
}

void Findings::keep_figures(size_t point, const Results& results) {
  std::vector<std::string> names = sweep_.headline();
  names.insert(names.end(), {"resident_warps", "peak_ipc", "checked"});
  for (const std::string& name : names) {
    const Statistic* statistic = results.find(name);
    if (!statistic) continue;
    Column& column = columns_[name];
    column.unit = statistic->unit;
    column.numbers.resize(outcomes_.size(), NAN);
    if (report::is_number(statistic->value)) {
      column.numbers[point] = statistic->number();
    } else {
      column.texts.resize(outcomes_.size());
      column.texts[point] = statistic->str();
    }
  }
}

std::vector<Findings::Curve> Findings::curves_along(size_t dimension) const {
  const Dimension& along = sweep_.dimensions()[dimension];
  std::vector<Curve> curves;
  for (size_t start = 0; start < sweep_.size(); ++start) {
    if (sweep_.coordinate(start, dimension) != 0) continue;
    Curve& curve = curves.emplace_back();
    for (size_t d = 0; d < sweep_.dimensions().size(); ++d) {
      if (d == dimension) continue;
      curve.name +=
          fmt::format("{}{}={}", curve.name.empty() ? "" : " ", sweep_.dimensions()[d].key, sweep_.value(start, d));
    }
    std::vector<WarpSample> samples;
    for (size_t i = 0; i < along.values.size(); ++i) {
      const size_t point = curve.points.emplace_back(start + i * sweep_.stride(dimension));
      const auto of = [&](const char* name) { return column(name) ? column(name)->numbers[point] : NAN; };
      samples.push_back(
          {point, along.numbers[i], of("resident_warps"), of("achieved_warps"), of("ipc"), of("peak_ipc")});
    }
    curve.knee = find_knee(std::move(samples));
  }
  return curves;
}

std::string Findings::csv() const {
  CsvColumns columns;
  std::vector<std::pair<std::string, size_t>> lines;  // each with its number of cells
  for (size_t point = 0; point < outcomes_.size(); ++point) {
    std::vector<Cell> row;
    for (size_t d = 0; d < sweep_.dimensions().size(); ++d) {
      columns.put(row, sweep_.dimensions()[d].key, as_typed(sweep_.value(point, d)));
    }
    columns.put_all(row, store_.results(outcomes_[point]));
    lines.emplace_back(report::csv_fields(row), row.size());
  }
  // Machines differ in their statistics, so only now is the width of a row known.
  std::string text = report::csv_fields(columns.names()) + ",status,reason,format\n";
  for (size_t point = 0; point < outcomes_.size(); ++point) {
    const Outcome& outcome = outcomes_[point];
    const auto [line, cells] = std::move(lines[point]);
    text += fmt::format("{}{},{},{}\n", line, std::string(columns.names().size() - cells, ','),
                        report::csv_fields({outcome.word(), outcome.has_results() ? "" : outcome.text}), csv_format);
  }
  return text;
}

Results Findings::results() const {
  Results all;
  for (size_t point = 0; point < outcomes_.size(); ++point) {
    const Outcome& outcome = outcomes_[point];
    Results& item = all.list("points").emplace_back(store_.results(outcome));
    item.add("status", outcome.word(), Unit::None, "How the point ended: ok, failed, refused or timeout");
    if (!outcome.has_results()) item.add("reason", outcome.text, Unit::None, "Why the point has no results");
    describe_point(item, sweep_, point);
    if (!sweep_.varies_config() || !outcome.has_results()) continue;
    const Trial trial = prepare(sweep_.experiment(point));
    for (const Parameter& parameter : trial.record.parameters) {
      item.group("parameters").add(parameter.key, parameter.value, parameter.unit, parameter.description);
    }
  }
  std::list<Results>& knees = all.list("knees");
  for (const Curve& curve : curves_) {
    if (!curve.knee) continue;
    Results& item = knees.emplace_back();
    item.add("reached", curve.knee->reached, Unit::None, "False if IPC was still rising when the warps ran out");
    item.add("warps", curve.knee->at.warps, Unit::None,
             "Warps an SM at the knee, or at the best point if none was reached");
    item.add("ipc", curve.knee->at.ipc, Unit::None, "IPC there");
    item.add("predicted_warps", curve.knee->predicted_warps, Unit::None, "The knee by Little's law");
    describe_point(item, sweep_, curve.knee->at.point);
  }
  return all;
}

}  // namespace warpline::study

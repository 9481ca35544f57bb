#include "sim/report/scale.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "sim/core/cycle.h"

namespace warpline::report {
namespace {

std::string tick_label(double value, Unit unit) {
  if (unit == Unit::Fraction) return fmt::format("{:.4g}%", 100 * value);
  if (value == 0) return "0";
  if (unit != Unit::None && unit != Unit::Cycles) return format_quantity(value, unit);
  for (const auto& [size, suffix] : {std::pair{1e12, "T"}, {1e9, "G"}, {1e6, "M"}}) {
    if (std::abs(value) >= size) return fmt::format("{:.6g}{}", value / size, suffix);
  }
  return format_quantity(value, Unit::None);
}

bool is_power_of_two(double value) { return std::exp2(std::round(std::log2(value))) == value; }

}  // namespace

Scale::Scale(const Axis& axis, const std::vector<double>& values, bool from_zero, int most_ticks)
    : logarithmic_(axis.logarithmic && !values.empty()) {
  if (!axis.names.empty()) {
    low_ = -0.5;
    high_ = static_cast<double>(axis.names.size()) - 0.5;
    for (size_t i = 0; i < axis.names.size(); i += ceil_div(axis.names.size(), most_ticks)) {
      ticks_.push_back({position(static_cast<double>(i)), axis.names[i]});
    }
    return;
  }
  std::tie(low_, high_) = finite_range(values);
  if (!logarithmic_ && (from_zero || low_ == high_ || low_ < high_ / 4)) {
    low_ = std::min(low_, 0.0);
    high_ = std::max(high_, low_ == 0 && high_ == 0 ? 1.0 : 0.0);
  }
  const bool whole = std::ranges::all_of(values, [](double value) { return value == std::round(value); });
  const bool binary = axis.unit == Unit::Bytes || std::ranges::all_of(values, is_power_of_two);
  for (const double value :
       logarithmic_ ? fit_logarithmic(binary, most_ticks) : fit_linear(axis.unit, whole, most_ticks)) {
    ticks_.push_back({position(value), tick_label(value, axis.unit)});
  }
}

double Scale::position(double value) const {
  return logarithmic_ ? std::log(value / low_) / std::log(high_ / low_) : (value - low_) / (high_ - low_);
}

std::vector<double> Scale::fit_linear(Unit unit, bool whole, int most_ticks) {
  const double least_step = std::max((high_ - low_) / most_ticks, whole ? 1.0 : 0.0);
  double step = std::exp2(std::ceil(std::log2(least_step)));
  // Sizes, and counts that end on a multiple such as 32 or 48, read best in powers of two.
  const bool binary = unit == Unit::Bytes || (high_ >= 16 && high_ <= 1024 && std::fmod(high_, step) == 0);
  if (!binary) {
    const double decade = std::pow(10, std::floor(std::log10(least_step)));
    for (const double factor : {10, 5, 2, 1}) step = decade * factor >= least_step ? decade * factor : step;
  }
  constexpr double slack = 1e-9;
  const double first = std::floor(low_ / step + slack), last = std::max(first + 1, std::ceil(high_ / step - slack));
  low_ = first * step;
  high_ = last * step;
  std::vector<double> values;
  for (int i = 0; i <= last - first; ++i) values.push_back((first + i) * step);
  return values;
}

std::vector<double> Scale::fit_logarithmic(bool binary, int most_ticks) {
  const auto exponent = [&](double value) { return binary ? std::log2(value) : std::log10(value); };
  const auto power = [&](int of) { return std::pow(binary ? 2 : 10, of); };
  const int first = static_cast<int>(std::floor(exponent(low_)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(exponent(high_))));
  low_ = power(first);
  high_ = power(last);
  std::vector<double> values;
  for (int i = first; i <= last; i += ceil_div(last - first, most_ticks)) values.push_back(power(i));
  return values;
}

FittedPlot fit(const Plot& plot, int most_x_ticks, int most_y_ticks) {
  const auto shown = [](const Axis& axis, double value) {
    return std::isfinite(value) && (!axis.logarithmic || value > 0);
  };
  std::vector<Series> all = plot.series;
  std::vector<double> xs, ys;
  for (Series& series : all) {
    std::erase_if(series.points, [&](const auto& point) { return !shown(plot.x, point.x) || !shown(plot.y, point.y); });
    for (const Series::Point& point : series.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  return {std::move(all), Scale(plot.x, xs, false, most_x_ticks), Scale(plot.y, ys, true, most_y_ticks)};
}

std::string value_label(const Axis& axis, double value) {
  const bool named = value >= 0 && value < static_cast<double>(axis.names.size());
  return named ? axis.names[static_cast<size_t>(value)] : format_quantity(value, axis.unit);
}

std::pair<double, double> finite_range(const std::vector<double>& values) {
  double low = INFINITY, high = -INFINITY;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return low <= high ? std::pair{low, high} : std::pair{0.0, 0.0};
}

}  // namespace warpline::report

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/report/plot.h"

namespace warpline::report {

/// An axis fitted to its values, with round ticks. Terminal and SVG plots share it.
class Scale {
 public:
  struct Tick {
    double position;
    std::string label;
  };

  /// A linear scale reaches down to zero if `from_zero`. It has at most about `most_ticks` ticks.
  Scale(const Axis& axis, const std::vector<double>& values, bool from_zero, int most_ticks);

  /// From 0 at the low end to 1 at the high end.
  double position(double value) const;
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  std::vector<double> fit_linear(Unit unit, bool whole, int most_ticks);
  std::vector<double> fit_logarithmic(bool binary, int most_ticks);

  bool logarithmic_;
  double low_ = 0, high_ = 1;
  std::vector<Tick> ticks_;
};

/// A plot ready to draw: the points that cannot be shown are gone.
struct FittedPlot {
  std::vector<Series> series;
  Scale x, y;
};

FittedPlot fit(const Plot& plot, int most_x_ticks, int most_y_ticks);

/// The name at `value` on an axis of names, or else the value with its unit.
std::string value_label(const Axis& axis, double value);

/// The least and greatest of the values that are finite; 0 and 0 if none is.
std::pair<double, double> finite_range(const std::vector<double>& values);

}  // namespace warpline::report

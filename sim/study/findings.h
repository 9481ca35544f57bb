#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/study/knee.h"
#include "sim/study/point_store.h"
#include "sim/study/sweep.h"

namespace warpline::study {

/// What a sweep found. Only a few figures a point are held in memory; the rest are read from the store when needed.
class Findings {
 public:
  /// One statistic over all the points.
  struct Column {
    Unit unit = Unit::None;
    std::vector<double> numbers;     ///< NaN where a point lacks it
    std::vector<std::string> texts;  ///< in their place, if it is no number
  };

  /// The points along one dimension, with the others held.
  struct Curve {
    std::string name;  ///< the values held, such as `workload.ilp=2`
    std::vector<size_t> points;
    std::optional<Knee> knee;
  };

  Findings(const Sweep& sweep, const PointStore& store, std::vector<Outcome> outcomes);

  const Sweep& sweep() const { return sweep_; }
  const std::vector<Outcome>& outcomes() const { return outcomes_; }
  size_t count(Outcome::Status status) const;
  /// Null unless it is a headline statistic that some point has.
  const Column* column(const std::string& name) const;

  /// The dimension to plot along: one that changes the warps, or else the one with most values.
  size_t main_dimension() const { return main_dimension_; }
  const std::vector<Curve>& curves() const { return curves_; }
  bool has_knees() const { return has_knees_; }

  /// A row a point: the keys as typed, every statistic, and how the point ended.
  std::string csv() const;
  /// The lists `points` and `knees`.
  Results results() const;

 private:
  void keep_figures(size_t point, const Results& results);
  std::vector<Curve> curves_along(size_t dimension) const;

  const Sweep& sweep_;
  const PointStore& store_;
  std::vector<Outcome> outcomes_;
  std::map<std::string, Column> columns_;
  size_t main_dimension_ = 0;
  std::vector<Curve> curves_;
  bool has_knees_ = false;
};

}  // namespace warpline::study

#pragma once

#include <string>
#include <vector>

#include "sim/study/dimension.h"
#include "sim/study/experiment.h"

namespace warpline::study {

/// An experiment over the cross product of some dimensions. Points are numbered with the last dimension fastest.
class Sweep {
 public:
  /// Refuses any key or value that no point accepts. A dimension `config` takes the place of the base's config.
  Sweep(Experiment base, std::vector<Dimension> dimensions);

  size_t size() const { return size_; }
  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  /// How far apart two points are that differ by one step of a dimension.
  size_t stride(size_t dimension) const;
  /// Which of a dimension's values a point has.
  size_t coordinate(size_t point, size_t dimension) const;
  const std::string& value(size_t point, size_t dimension) const;
  Experiment experiment(size_t point) const;

  bool varies_config() const { return !configs_.empty(); }
  /// What all the points share.
  const report::Record& record() const { return record_; }
  /// Machine::headline, of every machine in the sweep.
  const std::vector<std::string>& headline() const { return headline_; }
  /// The files of the configs, and those that the first point reads.
  const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

 private:
  void check_value(size_t dimension, size_t index, std::vector<std::vector<bool>>& accepted);
  void learn_from(const Trial& trial, size_t point);

  Experiment base_;
  std::vector<Dimension> dimensions_;
  std::vector<Settings> configs_;
  size_t size_ = 1;
  report::Record record_;
  std::vector<std::string> headline_;
  std::vector<std::filesystem::path> inputs_;
};

}  // namespace warpline::study

#pragma once

#include <cmath>
#include <deque>
#include <optional>
#include <vector>

#include "sim/datapath/stage.h"

namespace warpline::datapath {

/// The stages and streams of a design, without the SystemC kernel.
///
/// No frame can delay an earlier one, so frames can be run one after another, each to its end, and still overlap in
/// simulated time. What one leaves for the next is a State.
class Pipeline {
 public:
  using State = std::vector<Cycle>;

  /// Leaves out the units before `first`; what they would send is always there.
  explicit Pipeline(const Design& design, size_t first = 0);

  /// Runs one more frame, giving each stage a private share of DRAM. False if it deadlocks.
  bool run_frame();
  /// If the design takes one frame at a time, holds the inputs back until the last has left.
  void admit_frame();

  /// Its first time is `finish`.
  State state();
  void restore(const State& state);
  /// When the last frame had left the chip.
  Cycle finish() const;

  const Design& design() const { return design_; }
  Stage& stage(size_t unit) { return stages_[unit - first_]; }
  Stream& stream(size_t channel) { return *streams_[channel]; }
  /// The units at the other ends of a unit's channels.
  const std::vector<size_t>& neighbours(size_t unit) const { return neighbours_[unit]; }

 private:
  const Design& design_;
  size_t first_;
  std::vector<std::optional<Stream>> streams_;
  std::vector<Stage> stages_;
  std::vector<std::vector<size_t>> neighbours_;
  Count frames_ = 0;
};

/// Proves the long-run interval from the states after successive frames.
///
/// The next state is made from the last by maxima and added delays, so that map is monotone, convex and indifferent
/// to a shift of time. Two things follow. No time ever gains more in a period than the most that any gained in the
/// last one. And once no time gains less in a period than it did in the one before, each gains at least that much
/// for ever. The two bounds then meet.
class Rhythm {
 public:
  void observe(Pipeline::State state);

  /// What the interval cannot exceed; exact once `proven`.
  double interval() const { return interval_; }
  bool proven() const { return period_ > 0; }
  /// Once proven: a number of frames, and what each time of the state gains in them.
  Count period() const { return period_; }
  const Pipeline::State& gains() const { return gains_; }
  /// Whether all times gain alike, so that whole periods repeat exactly.
  bool steady() const;

 private:
  static constexpr size_t longest_period = 12;

  std::deque<Pipeline::State> states_;  ///< newest first
  Pipeline::State gains_;
  Count period_ = 0;
  double interval_ = INFINITY;
};

}  // namespace warpline::datapath

#pragma once

#include <vector>

#include "sim/datapath/stage.h"

namespace warpline::datapath {

/// What simulating a design found.
struct Timing {
  static constexpr Count most_traced_frames = 8;

  Cycle latency = 0;  ///< of one frame alone
  Cycle total = 0;    ///< of all the frames asked for
  double interval = 0;
  bool proven = false;  ///< otherwise the interval is a mean over a long run
  std::vector<std::array<double, activity_names.size()>> activities;  ///< of each unit, in cycles a frame
  std::vector<Count> peaks;                                           ///< most words in each channel's FIFO

  /// The first frames, in full.
  Count traced_frames = 0;
  Cycle traced_cycles = 0;
  std::vector<std::vector<Span>> spans;
  std::vector<Stream::Log> logs;
};

/// Runs `frames` frames back to back, and on to the steady state. Frames are skipped only where their outcome is
/// proven.
Timing simulate(const Design& design, const Config& config, Count frames);

/// Words in the FIFO when its channel holds `words` of the producer's.
Count fifo_words(const Design::Channel& channel, Count words);

}  // namespace warpline::datapath

#pragma once

#include <vector>

#include "sim/datapath/config.h"

namespace warpline::datapath {

/// What a stage does `times` times in a row, in the order of the fields.
struct Step {
  /// Values of one input, counted from the oldest that the stage has not yet released.
  struct Take {
    Count need = 0, release = 0;
    bool operator==(const Take&) const = default;
  };

  bool awaits_tile = false;  ///< of weights, from DRAM; such a step takes nothing
  std::vector<Take> takes;   ///< one an input, or none
  Cycle cycles = 0;
  bool emits = false;  ///< one word, to every output
  Count times = 1;
};

/// A stage's work for one frame. It does not depend on the values, so it is all that timing needs of a layer.
struct Program {
  std::vector<Step> steps;
  std::vector<Count> reads;  ///< values in a word of each input
  std::vector<Count> holds;  ///< values of each input that the stage's own buffer has room for
  Count word = 1;            ///< values in an output word
  Count scratch = 0;         ///< further values kept, such as the vector that a matrix is applied to
  Cycle delay = 0;           ///< until an emitted word can be read
  Count tile_bytes = 0, tiles = 0;

  void add(Step step);
  Cycle cycles() const;
};

/// How much of a layer is done at once.
struct Fold {
  Count pe = 1, simd = 1;
  bool streams_weights = false;
};

/// Cycles that a frame takes the layer's stage when it never waits, without the gap between frames.
Cycle fold_cycles(const network::Layer& layer, const Fold& fold);
/// The bytes of a layer's weights, and how many times a frame they are fetched if they stay in DRAM.
Count weight_bytes(const network::Layer& layer);
Count fetches_per_frame(const network::Layer& layer);

Program layer_program(const network::Layer& layer, const Fold& fold, const Config& config);
/// Moves `values` values, `word` at a time, over the link into or out of the chip.
Program link_program(Count values, Count word, int bits, bool inward, const Config& config);
/// The same work as one step, which takes whole inputs and hands on a whole output.
Program as_one_step(const Program& program);

/// In rising order.
std::vector<Count> divisors(Count number);

}  // namespace warpline::datapath

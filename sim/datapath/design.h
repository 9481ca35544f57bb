#pragma once

#include <string>
#include <vector>

#include "sim/datapath/program.h"

namespace warpline::datapath {

/// A network laid out as hardware. It refers to the network's layers.
struct Design {
  struct Unit {
    std::string name;
    const network::Layer* layer = nullptr;  ///< none for an output link
    Fold fold;
    Program program;
    Cycle tile_cycles = 0;  ///< what a tile takes if each stage has its fair share of DRAM
    std::vector<size_t> inputs, outputs;

    bool is_link() const { return !layer || layer->sources.empty(); }
    Count multipliers() const { return layer && layer->has_weights() ? fold.pe * fold.simd : 0; }
  };

  /// All that lies between two stages: a FIFO, then a width converter, then the consumer's own buffer.
  struct Channel {
    static constexpr Count unbounded = -1;

    size_t from, to;
    Count values;  ///< in a frame
    int bits;
    Count written, read;  ///< values in the producer's and the consumer's words
    Count fixed;          ///< values that it holds with no FIFO
    Count width;          ///< values in a word of the FIFO
    Cycle delay;
    Count depth = unbounded;
    std::string key;  ///< what sets its depth: `NAME.fifo`, or `NAME.fifo_2` for a second input
    bool chosen = false;

    bool converts() const { return written != read; }
    Count capacity() const { return depth == unbounded ? fixed + values : fixed + depth * width; }
  };

  std::vector<Unit> units;  ///< one a layer, in the same order, then one an output
  std::vector<Channel> channels;
  bool one_frame_at_a_time = false;

  Count multipliers() const;
  Count memory_bytes(const Unit& unit) const;  ///< with the channels ahead of it
  Count memory_bytes() const;
  bool uses_dram() const;
};

/// Lays out layers that are already folded. The FIFOs that the user has not chosen are left unbounded.
Design lay_out(const network::Network& network, const std::vector<Fold>& folds, const Config& config);

/// Folds the layers, places their weights and sizes the FIFOs.
/// Throws InputError if the network cannot fit, and WorkFailure if the user's FIFOs deadlock.
Design plan(const network::Network& network, const Config& config);

}  // namespace warpline::datapath

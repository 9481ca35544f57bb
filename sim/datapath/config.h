#pragma once

#include "sim/memory/dram.h"
#include "sim/memory/link.h"
#include "sim/network/network.h"

namespace warpline::datapath {

using network::Count;

enum class Schedule { Streaming, Vector, Unpipelined };

/// A chip on which each layer of a network gets a stage of its own.
struct Config {
  double clock = 100e6;
  Count multipliers = 1024, memory = 4 << 20;
  Schedule schedule = Schedule::Streaming;
  double target_rate = 0;

  Cycle pipeline = 4, restart = 4, converter = 2;
  Count lookahead_rows = 0, packed_values = 1, tile_bytes = 16 << 10;

  memory::LinkConfig link;
  memory::DramConfig dram;

  struct Energy {
    double mac = 0, memory_byte = 0, dram_byte = 0, link_byte = 0, static_power = 0;
  } energy;

  /// Cycles that a stage loses between frames: its pipeline drains, then its loops start again.
  Cycle gap() const { return pipeline + restart; }
};

/// Declares and reads every parameter, and refuses unknown keys.
Config read_config(const Parameters& parameters);

}  // namespace warpline::datapath

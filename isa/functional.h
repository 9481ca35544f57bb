#pragma once

#include <cstdint>
#include <functional>

#include "isa/grid.h"

namespace warpline::isa {

struct FunctionalCounts {
  std::uint64_t warp_instructions = 0;
  std::uint64_t thread_instructions = 0;  ///< active lanes, whatever their guard
};

/// Computes a launch's values without timing. At most `resident_blocks` are live at once, so blocks that wait for each
/// other finish or deadlock as they would on a GPU that holds that many. When it is stuck, `run_others` may do
/// some concurrent work, and says whether there was any. Throws a Fault.
FunctionalCounts run_functional(Grid& grid, int resident_blocks, const std::function<bool()>& run_others = {});

}  // namespace warpline::isa

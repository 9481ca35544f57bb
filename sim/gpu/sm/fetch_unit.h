#pragma once

#include "sim/gpu/sm/outstanding.h"
#include "sim/memory/sector_cache.h"

namespace warpline::gpu {

/// An SM's read-only path: the constant cache, and behind it the cache that holds both constants and instructions.
class FetchUnit {
 public:
  FetchUnit(const GpuConfig& config, Outstanding& outstanding);

  /// Holds a warp back until its new head, and that instruction's constant operand, are here.
  void fetch_head(WarpSlot& warp, Cycle now) {
    if (warp.head->index / PreparedKernel::instructions_per_line != warp.fetched_line) fetch_code(warp, now);
    const std::uint32_t constant = warp.head->constant_line;
    if (constant != InstructionTiming::no_constant && constant != warp.constant_line) fetch_operand(warp, now);
  }

  /// LDC: holds `results` until `latency` after the last of these constant lines is here.
  void load_constants(const Hold& results, std::span<const LineAccess> lines, Cycle latency, Cycle now);

  /// Constants may change between launches; code does not.
  void forget_constants() { constants_.clear(); }
  void forget_all();

 private:
  void fetch_code(WarpSlot& warp, Cycle now);
  void fetch_operand(WarpSlot& warp, Cycle now);
  /// Looks for a line in the second cache, and asks the L2 for it if need be. Gives the unanswered request, or 0.
  Outstanding::Ticket request(KernelRun& run, std::uint32_t line, Cycle now);

  const FetchConfig& config_;
  bool misses_;
  Outstanding& outstanding_;
  memory::SectorCache constants_, second_;
};

}  // namespace warpline::gpu

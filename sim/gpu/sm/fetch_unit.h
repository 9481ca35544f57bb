#pragma once

#include "sim/gpu/sm/outstanding.h"
#include "sim/memory/sector_cache.h"

namespace warpline::gpu {

/// An SM's read-only path: an instruction cache and a constant cache, and behind them a second cache for both.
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
  [[gnu::noinline]] void load_constants(const Hold& results, std::span<const LineAccess> lines, Cycle latency,
                                        Cycle now);

  /// Constants may change between launches; code does not.
  void forget_constants() { constants_.clear(); }
  void forget_all();

 private:
  /// When a line will be here: at `cycle`, and not before the reply to `ticket` unless that is 0.
  struct Arrival {
    Cycle cycle;
    Outstanding::Ticket ticket;
  };

  [[gnu::noinline]] void fetch_code(WarpSlot& warp, Cycle now);
  [[gnu::noinline]] void fetch_operand(WarpSlot& warp, Cycle now);
  Arrival code_line(KernelRun& run, std::uint32_t line, Cycle now);
  Arrival constant_line(const WarpSlot& warp, std::uint32_t line, Cycle now);
  /// Looks for a block in the second cache, and asks the L2 for it if need be. Gives the unanswered request, or 0.
  Outstanding::Ticket second_level(KernelRun& run, std::uint32_t line, Cycle now);
  void hold_next_issue(WarpSlot& warp, Arrival arrival, Stall reason, Cycle now);
  void hold_until(const Hold& hold, Arrival arrival, Cycle latency, Cycle now);

  const FetchConfig& config_;
  Outstanding& outstanding_;
  memory::SectorCache code_, constants_, second_;
  Cycle code_port_free_at_ = 0;
};

}  // namespace warpline::gpu

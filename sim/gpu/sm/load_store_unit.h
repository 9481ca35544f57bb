#pragma once

#include <optional>
#include <vector>

#include "sim/gpu/sm/outstanding.h"
#include "sim/memory/sector_cache.h"

namespace warpline::gpu {

/// The in-order pipeline that an SM's dispatchers share for shared memory, shuffles and the L1.
///
/// An instruction books its turn as it issues. Only when too many requests are outstanding does it have to wait, and
/// then all that follow it wait too.
class LoadStoreUnit {
 public:
  LoadStoreUnit(const GpuConfig& config, Outstanding& outstanding);

  [[gnu::noinline]] void issue(WarpSlot& warp, Step step, Cycle now);
  /// Goes on with waiting instructions, after replies have made room.
  void resume(Cycle now);

  /// Empties the L1, and sizes it to what a kernel's shared memory leaves.
  void prepare_for(const Occupancy& occupancy);
  void invalidate() { l1_.clear(); }

 private:
  struct Instruction {
    const InstructionTiming* timing;
    WarpSlot* warp;
    Cycle sent;  ///< when its dispatcher starts to send it
    Step step;
    TokenId group;
    int lines_done = 0;
    std::optional<Outstanding::WaitId> wait;  ///< for its results, once their time depends on a reply

    Stall reason() const { return step.lines > 0 ? Stall::LongScoreboard : Stall::ShortScoreboard; }
    Hold results() const { return {warp, timing->results(), group, reason()}; }
    Hold sources() const { return {warp, timing->sources(), tokens::none, reason()}; }
  };

  /// A dispatcher's queue: an instruction may enter when the one `depth` places ahead of it has been served.
  struct Queue {
    std::uint64_t entered = 0, served = 0;
    Cycle port_free_at = 0;
    std::array<Cycle, 64> served_at{};

    Cycle room_at(unsigned depth) const {
      return entered - served >= depth ? never : served_at[(entered - depth) % 64];
    }
  };

  /// Looks up lines until all are done or one must wait. If all are done, gives the cycle at which its turn starts.
  std::optional<Cycle> advance(Instruction& instruction, const LineAccess* lines, Cycle now);
  /// Each is false if there is no room for another request.
  bool read(Instruction& instruction, const Request& request);
  bool write(Instruction& instruction, const Request& request);
  Outstanding::WaitId wait_of(Instruction& instruction, Cycle now);
  void deliver_results(const Instruction& instruction, Cycle start, Cycle now);

  const GpuConfig& config_;
  Outstanding& outstanding_;
  int max_misses_, max_writes_;
  Cycle hit_latency_, free_at_ = 0;
  memory::SectorCache l1_;
  std::vector<Queue> queues_;
  std::vector<Instruction> waiting_;
  std::vector<LineAccess> waiting_lines_;
};

}  // namespace warpline::gpu

#pragma once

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

  void issue(WarpSlot& warp, int dispatcher, const Step& step, Cycle now);
  /// Goes on with waiting instructions, after replies have made room.
  void resume(Cycle now);

  /// Empties the L1, and sizes it to what a kernel's shared memory leaves.
  void prepare_for(const Occupancy& occupancy);
  void invalidate() { l1_.clear(); }

 private:
  struct Instruction {
    const InstructionTiming* timing;
    Hold results, sources;
    Cycle sent;  ///< when its dispatcher starts to send it
    int dispatcher, passes, lines, lines_done = 0;
    Outstanding::WaitId wait = 0;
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

  /// Looks up lines until all are done or one must wait; true if all are done.
  bool advance(Instruction& instruction, const LineAccess* lines, Cycle now);
  bool read(const Instruction& instruction, const Request& request);
  bool write(const Instruction& instruction, const Request& request);
  /// Takes the instruction's turn in the pipeline, and gives the cycle at which that starts.
  Cycle take_turn(const Instruction& instruction, Cycle earliest);
  Cycle result_latency(const Instruction& instruction) const;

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

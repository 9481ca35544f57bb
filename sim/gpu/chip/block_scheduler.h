#pragma once

#include <deque>
#include <functional>
#include <queue>
#include <vector>

#include "sim/gpu/sm/sm.h"
#include "sim/memory/link.h"

namespace warpline::gpu {

/// Hands out the blocks of launches, oldest launch first, to the SMs that have room, going round them.
class BlockScheduler {
 public:
  BlockScheduler(const GpuConfig& config, std::function<void(const BlockEvent&)> start_block);

  /// Takes a launch that begins at `run.begin`, and calls `run.finished` once `run.end` is known.
  void launch(KernelRun& run);
  void block_finished(const BlockEvent& finish) { events_.push({finish, sequence_++}); }

  Cycle next_cycle() const { return events_.empty() ? never : events_.top().cycle; }
  /// Handles the earliest event.
  void advance();

  bool has_blocks_running() const { return running_ > 0; }
  std::uint64_t blocks_waiting() const;

 private:
  static constexpr int no_sm = -1;

  /// A block's end or, without an SM, a launch's arrival.
  struct Event : BlockEvent {
    std::int64_t sequence;

    bool operator<(const Event& other) const {
      return std::tie(cycle, sm, sequence) > std::tie(other.cycle, other.sm, other.sequence);
    }
  };
  struct SmState {
    Resources free;
    memory::Server setup;
  };

  void finish_block(const BlockEvent& finish);
  void fill_all(Cycle now);
  /// Starts the oldest launch's next block on this SM, if it fits.
  bool place(int sm, Cycle now);

  const LaunchConfig& config_;
  std::function<void(const BlockEvent&)> start_block_;
  std::vector<SmState> sms_;
  memory::Server distributor_;
  std::deque<KernelRun*> waiting_;
  std::priority_queue<Event> events_;
  std::int64_t sequence_ = 0, running_ = 0;
  int next_sm_ = 0;
};

}  // namespace warpline::gpu

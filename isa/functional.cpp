#include "isa/functional.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "isa/warp.h"

namespace warpline::isa {
namespace {

/// Runs each block to its end before the next starts, which keeps its data in the host's cache. Only a block that seems
/// to be waiting for another makes room for more.
class FunctionalRun {
 public:
  FunctionalRun(Grid& grid, int resident_blocks) : grid_(grid), capacity_(std::max(resident_blocks, 1)) {}

  FunctionalCounts run() {
    const std::uint64_t blocks = grid_.shape().grid.count();
    while (started_ < blocks || !live_.empty()) {
      const bool room = started_ < blocks && live_.size() < capacity_;
      if (room) {
        start_block();
      } else if (++turn_ >= live_.size()) {
        turn_ = 0;
        look_for_deadlock(blocks - started_);
      }
      take_turn(*live_[turn_]);
      if (live_[turn_]->block.finished()) {
        spare_.push_back(std::move(live_[turn_]));
        live_.erase(live_.begin() + static_cast<std::ptrdiff_t>(turn_--));
        next_check_ = counts_.warp_instructions + check_interval;
      }
    }
    return counts_;
  }

 private:
  // A warp's slice and a block's turn end after so many instructions. One that may be polling counts as many.
  static constexpr std::int64_t warp_slice = 1 << 14, block_turn = 1 << 20, polling_cost = 1 << 8;
  static constexpr std::uint64_t check_interval = 1 << 20;

  struct Resident {
    Block block;
    std::vector<Warp> warps;
  };

  void start_block() {
    if (spare_.empty()) spare_.push_back(std::make_unique<Resident>());
    turn_ = live_.size();
    Resident& resident = *live_.emplace_back(std::move(spare_.back()));
    spare_.pop_back();
    resident.block.start(grid_, started_, static_cast<int>(started_ % grid_.environment().sm_count));
    ++started_;
    resident.warps.resize(grid_.warps_per_block());
    for (int index = 0; index < grid_.warps_per_block(); ++index)
      resident.warps[index].start(resident.block, index, index);
  }

  void take_turn(Resident& resident) {
    Block& block = resident.block;
    for (std::int64_t left = block_turn; left > 0 && !block.finished();) {
      for (int index = 0; Warp & warp : resident.warps) {
        if (warp.state() == WarpState::Running) {
          left -= run_slice(warp);
          const std::uint32_t released = warp.state() == WarpState::AtBarrier
                                             ? block.arrive(index, warp.barrier_request())
                                         : warp.state() == WarpState::Exited ? block.retire(index)
                                                                             : 0;
          for_each_lane(released, [&](int other) { resident.warps[other].resume(block); });
        }
        ++index;
      }
      if (block.deadlocked()) block.explain_deadlock();
    }
  }

  /// Gives the cost of what it ran.
  std::int64_t run_slice(Warp& warp) {
    std::int64_t steps = 0, limit = warp_slice;
    std::uint64_t threads = 0;
    do {
      threads += warp.active_count();
      if (warp.next_is_timed()) [[unlikely]] {
        step_timed(warp, counts_.warp_instructions + steps);
        limit -= polling_cost;
      } else {
        warp.step();
      }
    } while (++steps < limit && warp.state() == WarpState::Running);
    counts_.warp_instructions += steps;
    counts_.thread_instructions += threads;
    return steps + warp_slice - limit;
  }

  /// The clock ticks once an instruction, at 1 GHz, and jumps over sleeps.
  void step_timed(Warp& warp, std::uint64_t instructions) {
    const bool sleeps = grid_.program().instructions[warp.next()].traits().work == Work::Sleep;
    warp.set_time(static_cast<Cycle>(instructions + slept_), instructions + slept_);
    warp.step();
    if (sleeps) slept_ += warp.sleep_nanoseconds();
  }

  void look_for_deadlock(std::uint64_t blocks_not_started) {
    if (counts_.warp_instructions < next_check_) return;
    next_check_ = counts_.warp_instructions + check_interval;
    std::vector<Warp*> warps;
    for (const auto& resident : live_) {
      for (Warp& warp : resident->warps) {
        if (warp.state() != WarpState::Exited) warps.push_back(&warp);
      }
    }
    check_progress(warps, blocks_not_started);
  }

  Grid& grid_;
  size_t capacity_;
  std::vector<std::unique_ptr<Resident>> live_, spare_;
  size_t turn_ = 0;
  std::uint64_t started_ = 0, slept_ = 0, next_check_ = 0;
  FunctionalCounts counts_;
};

}  // namespace

FunctionalCounts run_functional(Grid& grid, int resident_blocks) { return FunctionalRun(grid, resident_blocks).run(); }

}  // namespace warpline::isa

#include "sim/gpu/sm/run_ahead.h"

#include "sim/gpu/sm/sm.h"

#include <cmath>

#include "sim/core/host.h"

namespace warpline::gpu {

RunAhead::RunAhead(const GpuConfig& config, bool enabled)
    : config_(config), enabled_(enabled), coalescer_(config.sm.load_store.coalescing), banks_(config.sm.shared.banks) {
  for (size_t lines = 0; lines < lookup_cycles_.size(); ++lines) {
    lookup_cycles_[lines] = std::lround(double(lines) / config.l1.lines_per_cycle);
  }
}

void RunAhead::start(WarpSlot& warp, isa::Block& block, int hardware_slot) {
  if (spare_.empty()) spare_.push_back(std::make_unique<isa::Warp>());
  warp.values = std::move(spare_.back());
  spare_.pop_back();
  warp.values->start(block, warp.index_in_block, hardware_slot);
}

void RunAhead::refill(WarpSlot& warp) {
  if (enabled_ && !warp.values->next_is_timed() && !warp.values->awaits_result())
    compute(warp, WarpSlot::longest_burst);
}

void RunAhead::step_at(WarpSlot& warp, Cycle now) {
  // As on a real card, only the SMs of one cluster agree on the clock's count. Accesses are ordered by true time.
  const Cycle cluster = warp.block->state.sm() % config_.interconnect.clusters;
  const Cycle skew = warp.head->accesses_memory() ? 0 : cluster << 20;
  warp.values->set_time(now + skew, static_cast<std::uint64_t>(static_cast<double>(now) * 1e9 / config_.clock_hz));
  compute(warp, 1);
}

void RunAhead::recycle(WarpSlot& warp) {
  if (warp.values) spare_.push_back(std::move(warp.values));
}

WARPLINE_HOT_LOOP void RunAhead::compute(WarpSlot& warp, int limit) {
  constexpr size_t enough_lines = 256;
  isa::Warp& values = *warp.values;
  const InstructionTiming* const program = warp.program;
  InstructionCounters* const counters = warp.counters;
  warp.lines.clear();
  std::int64_t threads = 0;
  Step* step = warp.steps.data();
  for (const Step* const last = step + limit - 1;; ++step) {
    const std::uint32_t index = values.next();
    threads += values.active_count();
    ++counters[index].executions;
    values.step();
    *step = {.instruction = index, .flags = values.next() != index + 1 ? Step::Jumps : Step::Flags{}};
    if (program[index].accesses_memory()) {
      describe_access(warp, program[index], *step);
      if (warp.lines.size() >= enough_lines) break;
    }
    if (step == last || values.state() != isa::Warp::State::Running || values.next_is_timed()) break;
  }
  warp.share->thread_instructions += threads;
  warp.next_step = 0;
  warp.next_line = 0;
  warp.step_count = step - warp.steps.data() + 1;
  warp.share->warp_instructions += warp.step_count;

  if (values.state() == isa::Warp::State::AtBarrier) step->flags = Step::ReachesBarrier;
  if (values.state() == isa::Warp::State::Exited) {
    step->flags = Step::Exits;
    if (!values.awaits_result()) recycle(warp);
  }
}

void RunAhead::describe_access(WarpSlot& warp, const InstructionTiming& timing, Step& step) const {
  using Action = InstructionTiming::Action;
  const isa::Access& access = warp.values->access();
  const int bytes = timing.access_bytes;
  const size_t lines_before = warp.lines.size();
  if (timing.action == Action::Constant) {
    step.passes = access.constant_lanes != 0 ? Coalescer::constant(access, bytes, warp.lines) : 1;
    step.lines = warp.lines.size() - lines_before;
    return;
  }

  SmCounters& counters = *warp.share;
  std::int64_t cycles = 0;
  if (timing.is_bulk) {
    if (access.global_lanes != 0) Coalescer::range(access.physical[0], access.bulk_bytes, warp.lines);
    cycles = step.lines = warp.lines.size() - lines_before;
  } else if (timing.action != Action::Shuffle) {
    const AccessKind kind = timing.access_kind;
    if (access.global_lanes != 0) cycles += coalescer_.global(access, bytes, kind, warp.lines);
    if (access.local_lanes != 0) cycles += coalescer_.local(access, bytes, kind, warp.local_line, warp.lines);
    step.lines = warp.lines.size() - lines_before;
    cycles = config_.has_plain_memory() ? 0 : std::max(cycles, lookup_cycles_[step.lines]);
    if (access.shared_lanes != 0) {
      const SharedMemoryConfig& shared = config_.sm.shared;
      const int passes = banks_.passes(access, bytes, timing.bank_sharing, warp.share->bank_memos[timing.index]);
      counters.shared_passes += passes;
      if (passes > 1) counters.shared_conflicts += std::max(0, passes - banks_.least_passes(bytes));
      cycles = std::max(cycles, passes * (kind == AccessKind::Atomic ? shared.atomic_cycles : shared.pass_cycles));
    }
  }
  step.passes = std::clamp<std::int64_t>(cycles, timing.pipe_cycles, 0xffff);
  counters.load_store_cycles += step.passes;
}

}  // namespace warpline::gpu

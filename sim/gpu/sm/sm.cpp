#include "sim/gpu/sm/sm.h"

namespace warpline::gpu {

Sm::Sm(const GpuConfig& config, int index, std::vector<Dispatcher*> dispatchers, RunAhead& run_ahead)
    : config_(config),
      index_(index),
      dispatchers_(std::move(dispatchers)),
      run_ahead_(run_ahead),
      core_cycles_(ceil_div(isa::warp_size, config.sm.dispatchers.lanes)),
      outstanding_(index),
      load_store_(config, outstanding_),
      fetch_(config, outstanding_) {
  for (int pipe = 0; pipe < pipe_count && core_cycles_ > config.sm.dispatchers.issue_interval; ++pipe) {
    if (config.sm.pipes.at(pipe).placement == PipeConfig::Placement::Cores) pipes_on_cores_ |= 1U << pipe;
  }
}

Cycle Sm::advance(Cycle until) {
  const int count = static_cast<int>(dispatchers_.size());
  Dispatcher* const* const dispatchers = dispatchers_.data();
  // Nothing that is sent from here on can be answered before `until`.
  Cycle next_input = std::min(next_arrival(), outstanding_.next_reply());
  for (;;) {
    Cycle now = next_input;
    for (int d = 0; d < count; ++d) now = std::min(now, dispatchers[d]->next_cycle());
    if (now >= until) return now;

    if (now == next_input) {
      outstanding_.receive(now);
      load_store_.resume(now);
      for (; next_arrival() == now; arrivals_.pop_front()) start_block(arrivals_.front());
      next_input = std::min(next_arrival(), outstanding_.next_reply());
    }
    for (int d = 0; d < count; ++d) {
      if (dispatchers[d]->next_cycle() != now) continue;
      if (WarpSlot* warp = dispatchers[d]->select(now)) issue(*warp, d, now);
    }
  }
}

inline void Sm::issue(WarpSlot& warp, int dispatcher, Cycle now) {
  using Action = InstructionTiming::Action;
  const InstructionTiming& timing = *warp.head;
  if (timing.action == Action::Retire) return retire(warp, now);
  if (!warp.has_steps()) run_ahead_.step_at(warp, now);
  const Step step = warp.steps[warp.next_step++];
  Cycle start = now;
  Token& next_issue = warp.token(tokens::next_issue);
  next_issue = {now + timing.stall, Stall::Wait};

  if (timing.pipe == Pipe::LoadStore) {
    load_store_.issue(warp, dispatcher, step, now);
  } else if (timing.action == Action::Constant) {
    const Cycle cycles = timing.pipe_cycles * step.passes;
    const Cycle latency = enter_pipe(warp, cycles, now) - now + cycles - timing.pipe_cycles + timing.latency;
    Hold{&warp, timing.sources(), tokens::none, Stall::ShortScoreboard}.last_until(now + latency);
    fetch_.load_constants({&warp, timing.results(), warp.join_group(timing), Stall::ShortScoreboard},
                          {warp.lines.data() + warp.next_line, step.lines}, latency, now);
    warp.next_line += step.lines;
  } else {
    start = enter_pipe(warp, timing.pipe_cycles, now);
    if ((timing.result_count | timing.source_count) != 0) {
      Hold{&warp, timing.results(), warp.join_group(timing), timing.result_stall}.last_until(start + timing.latency);
      Hold{&warp, timing.sources(), tokens::none, Stall::ShortScoreboard}.last_until(
          start + std::min<Cycle>(timing.latency, config_.sm.load_store.operand_latency));
    } else if (timing.closes_group) {
      warp.join_group(timing);
    }
    if (timing.action != Action::Compute) [[unlikely]] {
      if (timing.action == Action::Fence) next_issue.delay({now + timing.latency, Stall::Membar});
      if (timing.action == Action::Invalidate) load_store_.invalidate();
      if (timing.action == Action::Sleep) {
        next_issue.delay({now + Cycle(warp.values->sleep_nanoseconds() * config_.clock_hz / 1e9), Stall::Sleeping});
      }
    }
  }

  if (step.flags == Step::Jumps)
    next_issue.delay({now + config_.sm.pipes[Pipe::Branch].latency, Stall::BranchResolving});
  if (step.flags == Step::ReachesBarrier) return reach_barrier(warp, start, now);
  if (step.flags == Step::Exits) return exit(warp, now);
  move_to_next(warp, now);
}

/// Gives the cycle at which the warp's head starts in its pipe.
inline Cycle Sm::enter_pipe(WarpSlot& warp, Cycle cycles, Cycle now) {
  const Pipe pipe = warp.head->pipe;
  Cycle start = now;
  if (config_.sm.pipes[pipe].placement == PipeConfig::Placement::Shared) {
    start = std::max(now, shared_free_at_[pipe]);
    shared_free_at_[pipe] = start + cycles;
  }
  if ((pipes_on_cores_ >> static_cast<int>(pipe) & 1) != 0) {
    for (unsigned rest = pipes_on_cores_; rest != 0; rest &= rest - 1) {
      warp.dispatcher->occupy(static_cast<Pipe>(std::countr_zero(rest)), now + core_cycles_, now);
    }
  }
  warp.dispatcher->occupy(pipe, start + cycles, now);
  return start;
}

inline void Sm::move_to_next(WarpSlot& warp, Cycle now) {
  if (!warp.has_steps()) run_ahead_.refill(warp);
  warp.head = warp.program + (warp.has_steps() ? warp.steps[warp.next_step].instruction : warp.values->next());
  fetch_.fetch_head(warp, now);
  warp.dispatcher->consider(warp, now);
}

void Sm::reach_barrier(WarpSlot& warp, Cycle arrival, Cycle now) {
  warp.dispatcher->park(warp, now);
  release(*warp.block, warp.block->state.arrive(warp.index_in_block, warp.values->barrier_request()), arrival, now);
}

void Sm::exit(WarpSlot& warp, Cycle now) {
  static constexpr TokenId drained = tokens::in_flight;
  ResidentBlock& block = *warp.block;
  InstructionTiming& retirement = block.retirements[warp.index_in_block];
  retirement = {
      .tokens = &drained, .wait_count = 1, .action = InstructionTiming::Action::Retire, .index = warp.head->index};
  warp.head = &retirement;
  warp.token(tokens::next_issue) = {now + 1, Stall::Drain};
  warp.dispatcher->mark_retiring(warp);
  warp.dispatcher->consider(warp, now);
  release(block, block.state.retire(warp.index_in_block), now, now);
}

void Sm::release(ResidentBlock& block, std::uint32_t warps, Cycle complete, Cycle now) {
  if (block.state.deadlocked()) block.state.explain_deadlock();
  for (; warps != 0; warps &= warps - 1) {
    WarpSlot& warp = *block.warps[std::countr_zero(warps)];
    warp.values->resume(block.state);
    warp.token(tokens::next_issue).delay({complete + config_.sm.pipes[Pipe::Barrier].latency, Stall::Barrier});
    move_to_next(warp, now);
  }
}

void Sm::start_block(const BlockEvent& start) {
  KernelRun& run = *start.run;
  if (run.serial > latest_launch_) {
    latest_launch_ = run.serial;
    fetch_.forget_constants();
    if (stays_.empty()) load_store_.prepare_for(run.occupancy);
  }
  auto stay = std::ranges::find(stays_, &run, &Stay::run);
  if (stay == stays_.end()) stay = stays_.insert(stay, {&run, 0, start.cycle});
  ++stay->blocks;

  auto entry = std::ranges::find_if(blocks_, [](const auto& block) { return block->run == nullptr; });
  if (entry == blocks_.end()) entry = blocks_.insert(entry, std::make_unique<ResidentBlock>());
  ResidentBlock& block = **entry;
  block.run = &run;
  block.state.start(*run.grid, start.block, index_);
  block.state.queue = &ordered_;
  block.unretired = run.grid->warps_per_block();
  block.warps.clear();
  for (size_t slot = 0; std::ssize(block.warps) < block.unretired; ++slot) {
    if (slot == slots_.size()) slots_.push_back(std::make_unique<WarpSlot>());
    if (slots_[slot]->block == nullptr) start_warp(block, static_cast<int>(block.warps.size()), slot, start.cycle);
  }
}

void Sm::start_warp(ResidentBlock& block, int index_in_block, size_t slot, Cycle now) {
  KernelRun& run = *block.run;
  WarpSlot& warp = *block.warps.emplace_back(slots_[slot].get());
  dispatchers_[slot % dispatchers_.size()]->admit(warp, static_cast<int>(slot / dispatchers_.size()), now);
  warp.block = &block;
  warp.run = &run;
  warp.program = run.kernel->timing.instructions().data();
  warp.counters = run.sm.instructions.data();
  warp.index_in_block = index_in_block;
  warp.resident_since = now;
  warp.fetched_line = warp.constant_line = InstructionTiming::no_constant - 1;
  warp.local_line = first_local_line + (index_ * config_.sm.slots() + slot) * (run.grid->local_bytes() / 4);
  // Tokens outlive a warp, because its last writes may still be on their way.
  warp.other_tokens.resize(std::max(warp.other_tokens.size(), run.kernel->timing.token_count() - tokens::first_ring));
  run_ahead_.start(warp, block.state, static_cast<int>(slot));
  move_to_next(warp, now);
}

void Sm::retire(WarpSlot& warp, Cycle now) {
  warp.dispatcher->dismiss(warp, now);
  run_ahead_.recycle(warp);
  warp.run->sm.warp_cycles += now - warp.resident_since;
  if (--warp.block->unretired == 0) finish_block(*warp.block, now);
}

void Sm::finish_block(ResidentBlock& block, Cycle now) {
  const auto stay = std::ranges::find(stays_, block.run, &Stay::run);
  if (--stay->blocks == 0) {
    block.run->sm.active_cycles += now - stay->since;
    stays_.erase(stay);
  }
  for (WarpSlot* warp : block.warps) warp->block = nullptr;
  finished_.push_back({now, index_, std::exchange(block.run, nullptr)});
}

void Sm::empty_caches() {
  load_store_.invalidate();
  fetch_.forget_all();
}

bool Sm::list_live_warps(std::vector<isa::Warp*>& warps) const {
  for (const auto& block : blocks_) {
    if (block->run == nullptr) continue;
    if (block->state.finished()) return false;
    for (WarpSlot* warp : block->warps) {
      if (warp->head->action == InstructionTiming::Action::Retire) continue;
      if (warp->has_steps() && warp->steps[warp->step_count - 1].flags > Step::Jumps) return false;
      warps.push_back(warp->values.get());
    }
  }
  return arrivals_.empty();
}

}  // namespace warpline::gpu

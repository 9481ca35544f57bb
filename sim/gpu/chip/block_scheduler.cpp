#include "sim/gpu/chip/block_scheduler.h"

namespace warpline::gpu {

BlockScheduler::BlockScheduler(const GpuConfig& config, std::function<void(const BlockEvent&)> start_block)
    : config_(config.launch),
      start_block_(std::move(start_block)),
      sms_(config.sm.count, {capacity_of(config.sm), memory::Server(1)}),
      distributor_(config.launch.blocks_per_cycle) {}

void BlockScheduler::launch(KernelRun& run) {
  events_.push({{run.begin + config_.overhead, no_sm, &run}, sequence_++});
}

void BlockScheduler::advance() {
  const Event event = events_.top();
  events_.pop();
  if (event.sm != no_sm) return finish_block(event);
  if (running_ == 0) next_sm_ = 0;
  event.run->blocks_on_sm.assign(sms_.size(), 0);
  waiting_.push_back(event.run);
  fill_all(event.cycle);
}

std::uint64_t BlockScheduler::blocks_waiting() const {
  std::uint64_t blocks = 0;
  for (const KernelRun* run : waiting_) blocks += run->blocks() - run->blocks_started;
  return blocks;
}

void BlockScheduler::finish_block(const BlockEvent& finish) {
  KernelRun& run = *finish.run;
  sms_[finish.sm].free.add(run.occupancy.block, 1);
  --run.blocks_on_sm[finish.sm];
  --running_;
  ++run.blocks_finished;
  // No other SM had room for the oldest launch; but the launch after it may fit anywhere.
  const size_t launches = waiting_.size();
  while (waiting_.size() == launches && place(finish.sm, finish.cycle)) {
  }
  if (waiting_.size() != launches) fill_all(finish.cycle);

  if (run.blocks_finished < run.blocks()) return;
  run.last_block = finish.cycle;
  run.end = std::max(finish.cycle, run.memory.last_reply);
  for (const ThreadShare& share : run.shares) run.sm += share;
  run.finished();
}

void BlockScheduler::fill_all(Cycle now) {
  for (size_t refusals = 0; refusals < sms_.size() && !waiting_.empty();) {
    refusals = place(next_sm_, now) ? 0 : refusals + 1;
    next_sm_ = (next_sm_ + 1) % static_cast<int>(sms_.size());
  }
}

bool BlockScheduler::place(int sm, Cycle now) {
  if (waiting_.empty()) return false;
  KernelRun& run = *waiting_.front();
  const Occupancy& occupancy = run.occupancy;
  SmState& state = sms_[sm];
  if (run.blocks_on_sm[sm] == occupancy.blocks || !state.free.covers(occupancy.block)) return false;
  state.free.add(occupancy.block, -1);
  ++run.blocks_on_sm[sm];
  ++running_;

  // The first wave is lined up during the launch's overhead, so only later blocks wait for the distributor.
  const double setup_cycles =
      std::max(double(occupancy.block.warps) / config_.warps_per_cycle, double(config_.block_interval));
  const Cycle start = state.setup.start(
      (run.blocks_finished == 0 ? now : distributor_.start(now, 1)) + config_.block_latency, setup_cycles);
  run.first_block = std::min(run.first_block, start);
  start_block_({start, sm, &run, run.blocks_started++});
  if (run.blocks_started == run.blocks()) waiting_.pop_front();
  return true;
}

}  // namespace warpline::gpu

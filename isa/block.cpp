#include "isa/block.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "isa/fault.h"
#include "sim/core/cycle.h"

namespace warpline::isa {

std::string to_string(Dim3 index) { return fmt::format("({},{},{})", index.x, index.y, index.z); }

Dim3 unflatten(std::uint64_t linear, Dim3 size) {
  if (linear < size.x) return {static_cast<std::uint32_t>(linear), 0, 0};
  const std::uint64_t row = linear / size.x;
  return {static_cast<std::uint32_t>(linear % size.x), static_cast<std::uint32_t>(row % size.y),
          static_cast<std::uint32_t>(row / size.y)};
}

void Block::start(Grid& grid, std::uint64_t linear_index, int sm) {
  grid_ = &grid;
  index_ = unflatten(linear_index, grid.shape().grid);
  sm_ = sm;
  live_count_ = grid.warps_per_block();
  live_ = all_lanes >> (max_warps - live_count_);
  waiting_ = 0;
  barriers_ = {};
  shared_.resize(std::max(shared_.size(), ceil_div<size_t>(grid.shared_bytes(), sizeof(Row))));
}

std::uint32_t Block::arrive(int warp_index, const BarrierRequest& request) {
  const std::uint32_t warp = 1U << warp_index;
  Barrier& barrier = barriers_[request.barrier];
  requests_[warp_index] = request;
  ++barrier.arrived;
  barrier.expected = request.warps;
  barrier.ayes += request.ayes;
  barrier.noes += request.noes;
  if (request.kind == BarrierRequest::Kind::Arrive) return warp | release_if_complete(barrier);
  barrier.waiting |= warp;
  waiting_ |= warp;
  return release_if_complete(barrier);
}

std::uint32_t Block::retire(int warp_index) {
  live_ &= ~(1U << warp_index);
  --live_count_;
  std::uint32_t released = 0;
  if (waiting_ != 0) {
    for (Barrier& barrier : barriers_) released |= release_if_complete(barrier);
  }
  return released;
}

std::uint32_t Block::release_if_complete(Barrier& barrier) {
  // Warps that have exited count as having arrived at a barrier for the whole block, even if it gives their number.
  const bool whole_block = barrier.expected == 0 || barrier.expected == grid_->warps_per_block();
  const bool all_wait = whole_block && barrier.waiting == live_;
  if (!all_wait && barrier.arrived < (barrier.expected == 0 ? live_count_ : barrier.expected)) return 0;
  const Barrier done = std::exchange(barrier, {});
  if (done.ayes + done.noes != 0) {
    for_each_lane(done.waiting, [&](int warp) {
      const BarrierRequest::Kind kind = requests_[warp].kind;
      results_[warp] = kind == BarrierRequest::Kind::Count ? done.ayes
                       : kind == BarrierRequest::Kind::And ? std::uint32_t{done.noes == 0}
                                                           : std::uint32_t{done.ayes != 0};
    });
  }
  waiting_ &= ~done.waiting;
  return done.waiting;
}

void Block::explain_deadlock() const {
  std::map<std::pair<std::uint32_t, int>, std::vector<int>> warps_at;
  for_each_lane(waiting_,
                [&](int warp) { warps_at[{requests_[warp].instruction, requests_[warp].barrier}].push_back(warp); });
  std::string message = fmt::format("deadlock in block {} of {}: every warp waits at a barrier that cannot complete",
                                    to_string(index_), demangle(grid_->kernel().name));
  for (const auto& [place, warps] : warps_at) {
    const Barrier& barrier = barriers_[place.second];
    message += fmt::format("\n  warp{} {} at {}: barrier {} has {} of the {} warps that it needs",
                           warps.size() > 1 ? "s" : "", fmt::join(warps, ", "), grid_->describe(place.first),
                           place.second, barrier.arrived, barrier.expected == 0 ? live_count_ : barrier.expected);
  }
  throw Fault(Fault::Kind::Deadlock, message);
}

}  // namespace warpline::isa

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/grid.h"

namespace warpline::isa {

class OrderedQueue;

/// A warp's arrival at one of its block's barriers.
struct BarrierRequest {
  enum class Kind : std::uint8_t { Sync, Arrive, Count, And, Or };

  Kind kind = Kind::Sync;
  std::uint8_t barrier = 0;
  std::uint8_t warps = 0;           ///< that must arrive; 0 for all that have not exited
  std::uint8_t ayes = 0, noes = 0;  ///< threads' votes in a reduction
  std::uint32_t instruction = 0;
};

/// A thread block: its shared memory and barriers. Masks of warps have a bit for each warp of the block.
class Block {
 public:
  static constexpr int barriers = 16, max_warps = 32;

  void start(Grid& grid, std::uint64_t linear_index, int sm);

  /// Each gives the warps that it releases, on which the driver then calls resume().
  std::uint32_t arrive(int warp_index, const BarrierRequest& request);
  std::uint32_t retire(int warp_index);

  bool finished() const { return live_ == 0; }
  /// True when every warp that has not retired waits at a barrier.
  bool deadlocked() const { return live_ != 0 && waiting_ == live_; }
  bool waits(int warp_index) const { return (waiting_ >> warp_index & 1) != 0; }
  [[noreturn]] void explain_deadlock() const;
  /// Of the last reduction that this warp waited for.
  std::uint32_t barrier_result(int warp_index) const { return results_[warp_index]; }

  Grid& grid() const { return *grid_; }
  Dim3 index() const { return index_; }
  int sm() const { return sm_; }
  std::span<std::byte> shared() { return {reinterpret_cast<std::byte*>(shared_.data()), grid_->shared_bytes()}; }

  /// Where global atomics and device-scope accesses wait for their turn. Without one they act at once.
  OrderedQueue* queue = nullptr;

 private:
  struct Barrier {
    std::uint32_t waiting = 0;
    std::uint16_t ayes = 0, noes = 0;
    std::uint8_t arrived = 0, expected = 0;
  };

  std::uint32_t release_if_complete(Barrier& barrier);

  Grid* grid_ = nullptr;
  Dim3 index_;
  int sm_ = 0;
  std::uint32_t live_ = 0, waiting_ = 0;
  int live_count_ = 0;
  std::vector<Row> shared_;
  std::array<Barrier, barriers> barriers_;
  std::array<BarrierRequest, max_warps> requests_;
  std::array<std::uint32_t, max_warps> results_{};
};

/// `(1,0,0)`
std::string to_string(Dim3 index);
/// The index of element `linear` of a grid or block.
Dim3 unflatten(std::uint64_t linear, Dim3 size);

}  // namespace warpline::isa

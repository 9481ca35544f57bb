#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isa/access.h"
#include "isa/operation.h"
#include "sim/core/cycle.h"

namespace warpline::isa {

struct WarpContext;

/// An atomic or strong access with its addresses checked and its operands read: all that is left is to do it.
struct OrderedAccess {
  void (*perform)(const OrderedAccess& access, LaneMask lanes) = nullptr;
  const Operation* operation = nullptr;
  WarpContext* receiver = nullptr;  ///< null if no register is written
  Cycle cycle = 0;
  LaneMask lanes = 0;
  std::uint32_t bytes = 0;
  std::uint64_t lowest = 0, end = 0;  ///< bounds on its physical addresses
  std::array<std::byte*, warp_size> places;
  std::array<std::uint64_t, warp_size> physical;
  std::array<Row, 8> operands;
};

/// One SM's global atomics and device-scope accesses, waiting for the timing model to give them their turn.
class OrderedQueue {
 public:
  bool empty() const { return head_ == tail_; }
  /// When the oldest access was issued.
  Cycle next_cycle() const { return entries_[head_].cycle; }
  /// Performs the oldest access and writes its result.
  void apply_next();

  /// Room for one more access, which counts once it has been filled in and committed.
  OrderedAccess& prepare();
  void commit();

  /// Performs, ahead of their turn, the lanes that overlap a plain access of the same SM.
  void settle(const Access& plain, unsigned bytes);

 private:
  std::vector<OrderedAccess> entries_;
  size_t head_ = 0, tail_ = 0;
  std::uint64_t lowest_ = 0, end_ = 0;
};

}  // namespace warpline::isa

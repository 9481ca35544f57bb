#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "isa/access.h"
#include "isa/operation.h"
#include "sim/core/cycle.h"

namespace warpline::isa {

struct WarpContext;

/// An access with its addresses checked and its operands read: all that is left is to do it, now or in its turn.
struct OrderedAccess {
  using Perform = void (*)(const OrderedAccess& access, LaneMask lanes);
  using Words = std::array<std::uint32_t, 4>;

  void read(int lane, void* into) const { move<false>(lane, static_cast<std::byte*>(into)); }
  void write(int lane, const void* from) const { move<true>(lane, static_cast<std::byte*>(const_cast<void*>(from))); }

  Words operand(int number, int lane) const {
    Words words{};
    for (unsigned word = 0; word < operand_words; ++word) words[word] = operands[number][word][lane];
    return words;
  }
  /// Writes one lane of the result, if there is one.
  void give(int lane, const Words& words) const {
    for (unsigned word = 0; word < result_words; ++word) result[word][lane] = words[word];
  }

  Perform perform = nullptr;
  const Operation* operation = nullptr;
  WarpContext* receiver = nullptr;  ///< null if no register is written
  Row* result = nullptr;
  Cycle cycle = 0;
  LaneMask lanes = 0;
  LaneMask interleaved = 0;  ///< lanes in local memory, whose words are a row apart
  std::uint8_t bytes = 0, operand_words = 0, result_words = 0;
  std::uint64_t lowest = 0, end = 0;  ///< bounds on its physical addresses
  std::array<std::byte*, warp_size> places;
  std::array<std::uint64_t, warp_size> physical;
  std::array<std::array<Row, 4>, 2> operands;

 private:
  template <bool Writes>
  void move(int lane, std::byte* value) const {
    std::byte* place = places[lane];
    const auto copy = [&](size_t size) { std::memcpy(Writes ? place : value, Writes ? value : place, size); };
    if (bytes < 4) return bytes == 1 ? copy(1) : copy(2);
    const size_t stride = (interleaved >> lane & 1) != 0 ? sizeof(Row) : 4;
    for (const std::byte* last = value + bytes; value != last; value += 4, place += stride) copy(4);
  }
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

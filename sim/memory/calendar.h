#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "sim/core/cycle.h"

namespace warpline::memory {

/// A resource that serves one unit in each slot, booked in any order of time.
///
/// A request books its whole journey when it is sent, so a miss holds a slot on the reply path long before hits that
/// were sent later pass there. A single "busy until" would queue those hits behind it.
class Calendar {
 public:
  explicit Calendar(double slots_per_cycle)
      : slots_per_cycle_(slots_per_cycle), cycles_per_slot_(1 / slots_per_cycle) {}

  /// Takes the first `count` free slots from the one that holds `earliest`, and gives the cycle of the last.
  Cycle book(Cycle earliest, int count = 1) {
    const auto first = static_cast<std::int64_t>(static_cast<double>(earliest) * slots_per_cycle_);
    const bool queues = first >= full_from_ && first <= full_until_;
    full_from_ = queues ? full_from_ : first;
    full_until_ = take(queues ? full_until_ : first, count);
    return std::max(earliest, static_cast<Cycle>(static_cast<double>(full_until_ - 1) * cycles_per_slot_));
  }

 private:
  struct Page {
    std::int64_t number = 0;
    std::uint64_t taken = 0;
  };

  /// Gives the slot after the last one taken.
  std::int64_t take(std::int64_t slot, int count) {
    for (;; slot = (slot | 63) + 1) {
      Page& page = page_of(slot);
      const std::uint64_t free = ~page.taken & (~std::uint64_t{0} << (slot & 63));
      std::uint64_t left = free;
      for (; count > 0 && left != 0; --count) left &= left - 1;
      page.taken |= free ^ left;
      if (count == 0) return (slot & ~63) + std::bit_width(free ^ left);
    }
  }

  /// Pages are reused in a ring. One that a far later booking has taken over counts as full, so the rate always holds.
  Page& page_of(std::int64_t slot) {
    const std::int64_t number = slot >> 6;
    Page& page = pages_[number & (std::ssize(pages_) - 1)];
    if (page.number < number) page = {number, 0};
    return page.number == number ? page : forgotten_;
  }

  double slots_per_cycle_, cycles_per_slot_;
  /// A run of taken slots, so that a deep queue is not searched again for each newcomer.
  std::int64_t full_from_ = 0, full_until_ = 0;
  Page forgotten_{0, ~std::uint64_t{0}};
  std::array<Page, 256> pages_{};
};

}  // namespace warpline::memory

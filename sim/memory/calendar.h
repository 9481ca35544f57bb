#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "sim/core/cycle.h"

namespace warpline::memory {

/// A resource that serves one unit in each slot, booked in any order of time.
///
/// A request books its whole journey when it is sent, so a miss holds a slot on the reply path long before hits that
/// were sent later pass there. A single "busy until" would queue those hits behind it.
class Calendar {
 public:
  explicit Calendar(double slots_per_cycle);

  /// Takes the first `count` free slots from the one that holds `earliest`, and gives the cycle of the last.
  /// Slots before `now` may be forgotten.
  Cycle book(Cycle now, Cycle earliest, int count = 1) {
    const std::int64_t first = slot_of(earliest);
    const std::int64_t end = take(now, first, count);
    if (first <= full_until_ && end >= full_from_) {
      full_from_ = std::min(full_from_, first);
      full_until_ = std::max(full_until_, end);
    } else if (end - first >= full_until_ - std::max(full_from_, slot_of(now))) {
      full_from_ = first;
      full_until_ = end;
    }
    return std::max(earliest, static_cast<Cycle>(static_cast<double>(end - 1) * cycles_per_slot_));
  }

 private:
  /// 64 slots.
  struct Page {
    std::int64_t number = 0;
    std::uint64_t taken = 0;
  };

  std::int64_t slot_of(Cycle cycle) const {
    return static_cast<std::int64_t>(static_cast<double>(cycle) * slots_per_cycle_);
  }

  /// Gives the slot after the last one taken.
  std::int64_t take(Cycle now, std::int64_t slot, int count) {
    for (;; slot = (slot | 63) + 1) {
      if (slot >= full_from_ && slot < full_until_) slot = full_until_;
      Page& page = pages_[slot >> 6 & (pages_.size() - 1)];
      if (page.number != slot >> 6) turn_to(page, slot >> 6, now);
      const std::uint64_t free = ~page.taken & (~std::uint64_t{0} << (slot & 63));
      std::uint64_t left = free;
      for (; count > 0 && left != 0; --count) left &= left - 1;
      page.taken |= free ^ left;
      if (count == 0) return (slot & ~63) + std::bit_width(free ^ left);
    }
  }

  void turn_to(Page& page, std::int64_t number, Cycle now);

  double slots_per_cycle_, cycles_per_slot_;
  /// The longest run of taken slots that is known, so that a deep queue is not searched again for each newcomer.
  std::int64_t full_from_ = 0, full_until_ = 0;
  std::vector<Page> pages_;                      ///< a ring, which holds all but very distant bookings
  std::map<std::int64_t, std::uint64_t> aside_;  ///< pages that lost their place in it before their time had passed
};

}  // namespace warpline::memory

#include "sim/memory/calendar.h"

namespace warpline::memory {

// The ring spans about 4,096 cycles, which is longer than most loaded latencies.
Calendar::Calendar(double slots_per_cycle)
    : slots_per_cycle_(slots_per_cycle),
      cycles_per_slot_(1 / slots_per_cycle),
      pages_(std::bit_ceil(static_cast<size_t>(std::clamp(64 * slots_per_cycle, 64.0, 1024.0)))) {}

void Calendar::turn_to(Page& page, std::int64_t number, Cycle now) {
  const std::int64_t present = slot_of(now) >> 6;
  if (page.number >= present && page.taken != 0) aside_[page.number] = page.taken;
  page = {number, 0};
  if (aside_.empty()) return;
  if (const auto kept = aside_.extract(number)) page.taken = kept.mapped();
  aside_.erase(aside_.begin(), aside_.lower_bound(present));
}

}  // namespace warpline::memory

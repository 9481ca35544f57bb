#include "isa/ordered_queue.h"

#include <algorithm>
#include <span>
#include <utility>

#include "isa/warp_context.h"

namespace warpline::isa {

OrderedAccess& OrderedQueue::prepare() {
  if (tail_ == entries_.size()) {
    if (head_ > tail_ / 2) {
      std::copy(entries_.begin() + static_cast<std::ptrdiff_t>(head_), entries_.end(), entries_.begin());
      tail_ -= std::exchange(head_, 0);
    } else {
      entries_.emplace_back();
    }
  }
  return entries_[tail_];
}

void OrderedQueue::commit() {
  OrderedAccess& access = entries_[tail_];
  access.lowest = UINT64_MAX;
  access.end = 0;
  for_each_lane(access.lanes, [&](int lane) {
    access.lowest = std::min(access.lowest, access.physical[lane]);
    access.end = std::max(access.end, access.physical[lane] + access.bytes);
  });
  lowest_ = empty() ? access.lowest : std::min(lowest_, access.lowest);
  end_ = empty() ? access.end : std::max(end_, access.end);
  if (access.receiver != nullptr) ++access.receiver->results_awaited;
  ++tail_;
}

void OrderedQueue::apply_next() {
  const OrderedAccess& access = entries_[head_++];
  access.perform(access, access.lanes);
  if (access.receiver != nullptr) --access.receiver->results_awaited;
  if (empty()) head_ = tail_ = 0;
}

void OrderedQueue::settle(const Access& plain, unsigned bytes) {
  if (plain.global_lanes == 0) return;
  std::uint64_t lowest = plain.physical_of(std::countr_zero(plain.global_lanes), bytes);
  std::uint64_t highest = plain.physical_of(std::bit_width(plain.global_lanes) - 1, bytes);
  if (plain.global_pattern == Pattern::Scattered) {
    for_each_lane(plain.global_lanes, [&](int lane) {
      lowest = std::min(lowest, plain.physical[lane]);
      highest = std::max(highest, plain.physical[lane]);
    });
  }
  if (lowest >= end_ || highest + bytes <= lowest_) return;
  for (OrderedAccess& access : std::span(entries_).subspan(head_, tail_ - head_)) {
    if (lowest >= access.end || highest + bytes <= access.lowest) continue;
    LaneMask overlapping = 0;
    for_each_lane(plain.global_lanes, [&](int plain_lane) {
      const std::uint64_t first = plain.physical_of(plain_lane, bytes);
      for_each_lane(access.lanes & ~overlapping, [&](int lane) {
        if (access.physical[lane] < first + bytes && first < access.physical[lane] + access.bytes)
          overlapping |= 1U << lane;
      });
    });
    access.perform(access, overlapping);
    access.lanes &= ~overlapping;
  }
}

}  // namespace warpline::isa

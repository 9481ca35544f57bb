#pragma once

#include <algorithm>
#include <vector>

#include "sim/datapath/design.h"

namespace warpline::datapath {

/// A channel at work. It holds times, not values, so either end can run far ahead of the other's clock: a slot holds
/// the cycle from which it is free until it is written, and then the cycle from which its word can be read.
class Stream {
 public:
  /// When words entered and when their slots came free, in order.
  struct Log {
    std::vector<Cycle> entered, freed;
  };

  explicit Stream(const Design::Channel& channel)
      : slots_(channel.capacity() / channel.written),
        word_(channel.written),
        spare_(channel.capacity() % channel.written),
        delay_(channel.delay),
        bounded_(channel.depth != Design::Channel::unbounded),
        free_(slots_.size()) {}

  bool full() const { return free_ == 0; }
  Cycle free_from() const { return slots_[write_at_]; }

  void write(Cycle now) {
    slots_[write_at_] = now + delay_;
    if (log_) log_->entered.push_back(now + delay_);
    advance(write_at_);
    --free_;
    ++unseen_;
  }

  /// Whether `values` unreleased values have been written. If so, `arrival` is when the last of them can be read.
  bool has(Count values) {
    for (; seen_ < values && unseen_ > 0; seen_ += word_, --unseen_) {
      arrival_ = slots_[see_at_];
      advance(see_at_);
    }
    return seen_ >= values;
  }
  Cycle arrival() const { return arrival_; }

  /// A word spends its delay in the producer's pipeline and needs its slot only at the end of it. It may set out a
  /// cycle after it would have met the word that is leaving.
  void release(Count values, Cycle now) {
    seen_ -= values;
    for (spare_ += values; spare_ >= word_; spare_ -= word_, ++free_) {
      slots_[free_at_] = bounded_ ? now + 1 - delay_ : 0;
      if (log_) log_->freed.push_back(now);
      advance(free_at_);
    }
  }

  /// Between frames, when every slot is free: calls `visit` on the time of each, next to be written first.
  template <class Visit>
  void for_each_slot(Visit visit) {
    if (!bounded_) return;
    std::for_each(slots_.begin() + write_at_, slots_.end(), visit);
    std::for_each(slots_.begin(), slots_.begin() + write_at_, visit);
  }

  void keep_log(Log* log) { log_ = log; }

 private:
  void advance(size_t& index) const { index = index + 1 == slots_.size() ? 0 : index + 1; }

  std::vector<Cycle> slots_;
  Count word_, spare_, seen_ = 0;
  Cycle delay_, arrival_ = 0;
  bool bounded_;
  size_t free_, unseen_ = 0, write_at_ = 0, see_at_ = 0, free_at_ = 0;
  Log* log_ = nullptr;
};

}  // namespace warpline::datapath

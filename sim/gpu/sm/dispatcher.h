#pragma once

#include <memory>
#include <utility>

#include "sim/gpu/sm/issue_policy.h"
#include "sim/gpu/sm/warp_slot.h"

namespace warpline::gpu {

/// A warp dispatcher: in each issue slot it picks one of its warps whose dependences are met and whose pipe is free.
/// It does nothing between the cycles at which that may happen, and accounts for the slots between them afterwards.
class Dispatcher {
 public:
  explicit Dispatcher(const SmConfig& config);

  /// The next cycle at which `select` may have something to do.
  Cycle next_cycle() const { return next_cycle_; }

  void admit(WarpSlot& warp, int position, Cycle now);
  void dismiss(WarpSlot& warp, Cycle now);

  /// Lets a warp issue its head once that instruction's tokens are free. Called again as unknown ones become known.
  void consider(WarpSlot& warp, Cycle now) {
    warp.ready = warp.last_wait();
    warp.awaits_tokens = !warp.ready.known();
    const WarpMask bit = warp_bit(warp.position);
    if (warp.awaits_tokens) {
      pool_.parked |= bit;
      return;
    }
    pool_.parked &= ~bit;
    wanting_[warp.head->pipe] |= bit;
    wake_at(bit, slot_from(std::max(warp.ready.free_at(), now)), now);
  }

  /// For a warp at a barrier, until it is considered again.
  void park(WarpSlot& warp, Cycle now) {
    warp.ready = warp.token(tokens::next_issue);
    warp.ready.hold({now, Stall::Barrier});
    pool_.parked |= warp_bit(warp.position);
  }

  /// The warp that uses the slot at `now`, or null. A warp whose head is a Retire comes first, and uses no slot.
  WarpSlot* select(Cycle now) {
    wake(now);
    if (const WarpMask retiring = ready_ & retiring_) return take(std::countr_zero(retiring));

    WarpMask eligible = now >= free_from_ ? ready_ : 0;
    Cycle retry = now >= free_from_ ? never : free_from_;
    for (unsigned pipes = busy_pipes_; pipes != 0; pipes &= pipes - 1) {
      const auto pipe = static_cast<Pipe>(std::countr_zero(pipes));
      if (pipe_free_at_[pipe] <= now) {
        busy_pipes_ &= ~(pipes & -pipes);
      } else if ((eligible & wanting_[pipe]) != 0) {
        eligible &= ~wanting_[pipe];
        retry = std::min(retry, pipe_free_at_[pipe]);
      }
    }
    const int position = eligible == 0 ? IssuePolicy::nobody : choose(eligible, now);
    if (position == IssuePolicy::nobody) {
      next_cycle_ = std::min(next_wake(now), eligible != 0 ? now + interval_ : slot_from(retry));
      return nullptr;
    }

    account_until(now);
    accounted_ = now + interval_;
    WarpSlot* warp = take(position);
    const int bank_cycles = position == pool_.last ? warp->head->bank_cycles_with_reuse : warp->head->bank_cycles;
    free_from_ = now + interval_ + bank_cycles;
    pool_.last = position;
    next_cycle_ = ready_ != 0 ? now + interval_ : next_wake(now);
    return warp;
  }

  /// Marks a pipe busy. One that is busy until `never` is later reopened.
  void occupy(Pipe pipe, Cycle free_at, Cycle now) {
    pipe_free_at_[pipe] = std::max(pipe_free_at_[pipe], free_at);
    busy_pipes_ |= unsigned{free_at > now + interval_} << static_cast<int>(pipe);
  }
  void reopen(Pipe pipe, Cycle free_at, Cycle now);

  /// For a warp that has issued its last instruction and waits only for its memory instructions to drain.
  void mark_retiring(const WarpSlot& warp) { retiring_ |= warp_bit(warp.position); }

 private:
  static constexpr int wheel_size = 64;

  Cycle slot_from(Cycle cycle) const { return interval_ == 1 ? cycle : round_up(cycle, interval_); }

  void wake_at(WarpMask bit, Cycle cycle, Cycle now) {
    next_cycle_ = std::min(next_cycle_, cycle);
    if (cycle - now < wheel_size) {
      wheel_[cycle & (wheel_size - 1)] |= bit;
      wheel_used_ |= std::uint64_t{1} << (cycle & (wheel_size - 1));
    } else {
      distant_ |= bit;
      first_distant_ = std::min(first_distant_, cycle);
    }
  }

  void wake(Cycle now) {
    if (now >= first_distant_) sort_distant(now);
    ready_ |= std::exchange(wheel_[now & (wheel_size - 1)], 0);
    wheel_used_ &= ~(std::uint64_t{1} << (now & (wheel_size - 1)));
  }

  Cycle next_wake(Cycle now) const {
    const Cycle near = now + std::countr_zero(std::rotr(wheel_used_, static_cast<int>(now & (wheel_size - 1))));
    return wheel_used_ == 0 ? first_distant_ : std::min(near, first_distant_);
  }

  int choose(WarpMask eligible, Cycle now) {
    if (now >= next_audit_) audit(now);
    const WarpMask overdue = eligible & overdue_;
    return overdue != 0 ? std::countr_zero(overdue) : policy_->pick(eligible, pool_);
  }

  WarpSlot* take(int position) {
    const WarpMask others = ~warp_bit(position);
    WarpSlot* warp = warps_[position];
    ready_ &= others;
    unserved_ &= others;
    overdue_ &= others;
    wanting_[warp->head->pipe] &= others;
    return warp;
  }

  void account_until(Cycle now) {
    if (now > accounted_) charge_idle_slots(now);
  }

  void sort_distant(Cycle now);
  void audit(Cycle now);
  void charge_idle_slots(Cycle now);
  Stall hindrance(const WarpSlot& warp, Cycle at) const;

  Cycle next_cycle_ = never, interval_;
  Cycle free_from_ = 0;  ///< later than the next slot while operands are still being read
  Cycle accounted_ = 0;  ///< the first slot that is not yet accounted for
  WarpMask ready_ = 0, retiring_ = 0;
  WarpMask distant_ = 0;  ///< due too late for the wheel
  Cycle first_distant_ = never;
  std::uint64_t wheel_used_ = 0;
  WarpMask unserved_ = 0, overdue_ = 0;
  Cycle next_audit_ = 0;
  unsigned busy_pipes_ = 0;
  std::uint32_t sampler_ = 0;
  std::unique_ptr<IssuePolicy> policy_;
  PerPipe<Cycle> pipe_free_at_{};
  PerPipe<WarpMask> wanting_{};
  WarpPool pool_;
  std::array<WarpMask, wheel_size> wheel_{};  ///< by cycle: the warps that become ready then
  std::array<WarpSlot*, max_dispatcher_warps> warps_{};
};

}  // namespace warpline::gpu

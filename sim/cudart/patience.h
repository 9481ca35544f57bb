#pragma once

#include <chrono>
#include <functional>

namespace warpline::cudart {

/// Gives the host time to release a kernel that is stuck, before that counts as a deadlock.
class Patience {
 public:
  /// Makes an attempt to finish some work. False if it is stuck; throws isa::Stuck once that has gone on too long.
  bool poll(const std::function<void()>& attempt);
  /// Polls until the work is done, and lets the program's other threads into the runtime meanwhile.
  void wait(const std::function<void()>& attempt);
  /// For when the program has queued work, which may be what a kernel waits for.
  void renew() { spent_ = {}; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_poll_;
  Clock::duration spent_{};
};

}  // namespace warpline::cudart

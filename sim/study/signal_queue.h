#pragma once

#include <csignal>

namespace warpline::study {

/// While it lives, the end of a child and requests to stop (Ctrl-C, SIGTERM, SIGHUP) wait to be asked for.
class SignalQueue {
 public:
  SignalQueue();
  ~SignalQueue() { unblock(); }
  SignalQueue(const SignalQueue&) = delete;
  SignalQueue& operator=(const SignalQueue&) = delete;

  /// Lets signals through as before, for a child.
  void unblock() const;

  /// Waits at most `seconds`, and no longer than until a child ends. Returns a request to stop, or else 0.
  int next(double seconds) const;

 private:
  sigset_t awaited_{}, outer_mask_{};
};

}  // namespace warpline::study

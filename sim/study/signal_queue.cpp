#include "sim/study/signal_queue.h"

#include <algorithm>

namespace warpline::study {

SignalQueue::SignalQueue() {
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited_, signal);  // nohup ignores one
  }
  sigprocmask(SIG_BLOCK, &awaited_, &outer_mask_);
}

void SignalQueue::unblock() const { sigprocmask(SIG_SETMASK, &outer_mask_, nullptr); }

int SignalQueue::next(double seconds) const {
  const auto nanoseconds = static_cast<long>(std::clamp(seconds, 0.0, 3600.0) * 1e9);
  const timespec patience{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  const int signal = sigtimedwait(&awaited_, nullptr, &patience);
  return signal < 0 || signal == SIGCHLD ? 0 : signal;
}

}  // namespace warpline::study

#include "sim/cudart/patience.h"

#include <sys/single_threaded.h>

#include <algorithm>
#include <utility>

#include "isa/progress.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

bool Patience::poll(const std::function<void()>& attempt) {
  // A program that polls rarely has other things to do, so long gaps count for little.
  constexpr Clock::duration limit = std::chrono::seconds(3), longest_gap = std::chrono::milliseconds(250);
  try {
    attempt();
    return true;
  } catch (const isa::Stuck& stuck) {
    const Clock::time_point now = Clock::now(), before = std::exchange(last_poll_, now);
    spent_ = stuck.again ? spent_ + std::min(now - before, longest_gap) : Clock::duration{};
    if (spent_ > limit) throw;
    return false;
  }
}

void Patience::wait(const std::function<void()>& attempt) {
  if (__libc_single_threaded != 0) return attempt();
  while (!poll(attempt)) Runtime::instance().step_aside();
}

}  // namespace warpline::cudart

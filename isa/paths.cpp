#include "isa/paths.h"

#include <algorithm>
#include <span>

namespace warpline::isa {
namespace {

using Wait = Paths::Wait;

bool wait_together(const Paths::Path& a, const Paths::Path& b) {
  return a.members == b.members && std::min(a.wait, Wait::Sync) == std::min(b.wait, Wait::Sync);
}

}  // namespace

void Paths::start(LaneMask lanes) {
  next = 0;
  live = lanes;
  set_active(lanes);
  state = WarpState::Running;
  members = {};
  parked_count_ = 0;
  yielded_ = 0;
}

void Paths::set_active(LaneMask lanes) {
  active = lanes;
  active_count = lanes == all_lanes ? warp_size : count_lanes(lanes);
}

void Paths::diverge(LaneMask lanes, std::uint32_t target) {
  if (target == next) return;
  // As on an H100, the smaller part runs first; of two halves, the one that falls through.
  if (2 * count_lanes(lanes) >= active_count) return park({lanes, target});
  park({active & ~lanes, next});
  next = target;
}

void Paths::park(const Path& path) {
  if (path.lanes == 0) return;
  set_active(active & ~path.lanes);
  parked_[parked_count_++] = path;
}

void Paths::exit(LaneMask lanes) {
  live &= ~lanes;
  set_active(active & ~lanes);
}

void Paths::yield() {
  if (converged()) return;
  yielded_ |= active;
  park({active, next});
  std::rotate(parked_.begin(), parked_.begin() + parked_count_ - 1, parked_.begin() + parked_count_);
}

void Paths::converge(LaneMask lanes, unsigned barrier) {
  const LaneMask expected = members[barrier] & live;
  if ((expected & ~lanes) == 0) {
    members[barrier] = 0;
  } else if ((expected & lanes) != 0) {
    park({lanes, next, Wait::Convergence, barrier});
  }
}

bool Paths::can_run(const Path& path) const {
  if (path.wait == Wait::Nothing) return true;
  if (path.wait == Wait::BlockBarrier) return false;
  LaneMask missing = path.members & live;
  if (path.wait == Wait::Convergence) {
    // A recursive call borrows the barrier, and its members then say nothing about the caller's lanes.
    if ((members[path.members] & path.lanes) == 0) return false;
    missing = members[path.members] & live & ~yielded_;
  }
  for (const Path& other : std::span(parked_.data(), parked_count_)) {
    // Lanes that got past a barrier while others yielded may have joined it anew, and wait elsewhere for these.
    const bool excused = path.wait == Wait::Convergence && yielded_ != 0 && other.wait != Wait::Nothing;
    if (excused || wait_together(path, other)) missing &= ~other.lanes;
  }
  return missing == 0;
}

void Paths::run(Path path) {
  const bool converging = path.wait == Wait::Convergence;
  const LaneMask eligible = path.lanes | (converging                   ? members[path.members]
                                          : path.wait == Wait::Nothing ? yielded_
                                                                       : all_lanes);
  LaneMask lanes = 0, released = 0;
  int kept = 0;
  for (Path other : std::span(parked_.data(), parked_count_)) {
    const bool together = wait_together(path, other) && (other.lanes & eligible) != 0;
    if (together) released |= other.lanes;
    if (together && (other.next == path.next || (other.wait == Wait::Collective && path.wait == Wait::Collective))) {
      lanes |= other.lanes;
    } else {
      parked_[kept++] = together ? Path{other.lanes, other.next} : other;
    }
  }
  parked_count_ = kept;
  if (converging) members[path.members] &= ~released;
  yielded_ &= ~lanes;
  next = path.next;
  set_active(lanes);
}

bool Paths::reschedule() {
  if (active != 0) return true;
  const std::span parked(parked_.data(), parked_count_);
  auto chosen = std::find_if(parked.rbegin(), parked.rend(), [&](const Path& path) { return can_run(path); });
  // A convergence barrier is only a hint, so it gives way rather than hang.
  if (chosen == parked.rend())
    chosen = std::ranges::find(parked.rbegin(), parked.rend(), Wait::Convergence, &Path::wait);
  if (chosen != parked.rend()) {
    run(*chosen);
    return true;
  }
  state = live == 0 ? WarpState::Exited : WarpState::AtBarrier;
  return std::ranges::all_of(parked, [](const Path& path) { return path.wait == Wait::BlockBarrier; });
}

void Paths::resume() {
  state = WarpState::Running;
  if (parked_count_ > 0) run(parked_[parked_count_ - 1]);
}

bool Paths::operator==(const Paths& other) const {
  return next == other.next && active == other.active && live == other.live && yielded_ == other.yielded_ &&
         members == other.members &&
         std::ranges::equal(std::span(parked_.data(), parked_count_),
                            std::span(other.parked_.data(), other.parked_count_));
}

}  // namespace warpline::isa

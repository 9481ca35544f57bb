#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "isa/operation.h"

namespace warpline::isa {

/// Inline, since std::popcount is a library call on the baseline x86-64.
inline int count_lanes(LaneMask lanes) {
  lanes -= lanes >> 1 & 0x55555555;
  lanes = (lanes & 0x33333333) + (lanes >> 2 & 0x33333333);
  return static_cast<int>(((lanes + (lanes >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

enum class WarpState : std::uint8_t { Running, AtBarrier, Exited };

/// Where each lane of a warp is. One path, a set of lanes at one instruction, runs; the others are parked until it
/// waits, yields or exits. Paths join at convergence barriers and warp syncs, and when they have yielded at the same
/// place.
class Paths {
 public:
  static constexpr int convergence_barriers = 16;

  enum class Wait : std::uint8_t {
    Nothing,
    Convergence,
    BlockBarrier,
    Sync,
    ExclusiveSync,  ///< goes on with no lanes but its members
    Collective,     ///< the same, and as one path even if they waited in different places
  };

  struct Path {
    LaneMask lanes = 0;
    std::uint32_t next = 0;
    Wait wait = Wait::Nothing;
    LaneMask members = 0;  ///< of a sync; a convergence barrier's number

    bool operator==(const Path&) const = default;
  };

  void start(LaneMask lanes);

  /// Sends some of the active lanes to `target`.
  void branch(LaneMask lanes, std::uint32_t target) {
    if (lanes == active) {
      next = target;
    } else if (lanes != 0) {
      diverge(lanes, target);
    }
  }

  // After any of these, no lane may be left active; then call reschedule().
  /// Takes lanes off the running path.
  void park(const Path& path);
  void exit(LaneMask lanes);
  /// Lets every other path run first, and convergence barriers open without this one.
  void yield();
  /// BSYNC: the lanes wait for the barrier's other members.
  void converge(LaneMask lanes, unsigned barrier);

  /// Picks the path to run, or changes the state. False if every live lane waits for another.
  [[nodiscard]] bool reschedule();
  /// Leaves a block barrier.
  void resume();

  bool converged() const { return active == live; }
  bool any_at_block_barrier() const {
    return std::any_of(parked_.begin(), parked_.begin() + parked_count_,
                       [](const Path& path) { return path.wait == Wait::BlockBarrier; });
  }
  /// Whether the two would do the same from here on.
  bool operator==(const Paths& other) const;

  std::uint32_t next = 0;  ///< the running path's instruction
  LaneMask active = 0, live = 0;
  std::uint8_t active_count = 0;
  WarpState state = WarpState::Exited;
  std::array<LaneMask, convergence_barriers> members{};  ///< of B0 to B15

 private:
  void set_active(LaneMask lanes);
  void diverge(LaneMask lanes, std::uint32_t target);
  bool can_run(const Path& path) const;
  void run(Path path);

  int parked_count_ = 0;
  LaneMask yielded_ = 0;
  std::array<Path, warp_size> parked_;  ///< with no lane in common; the most recent last
};

}  // namespace warpline::isa

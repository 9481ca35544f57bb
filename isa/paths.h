#pragma once

#include <array>
#include <cstdint>

#include "isa/operation.h"

namespace warpline::isa {

enum class WarpState : std::uint8_t { Running, AtBarrier, Exited };

/// Where each lane of a warp is. One path, a set of lanes at one instruction, runs; the others are parked until it
/// waits, yields or exits. Paths only join at convergence barriers and warp syncs, or when parked at the same place.
class Paths {
 public:
  static constexpr int convergence_barriers = 16;

  void start(LaneMask lanes);

  /// Sends some of the active lanes to `target`.
  void branch(LaneMask lanes, std::uint32_t target) {
    if (lanes == active) {
      next = target;
    } else if (lanes != 0) {
      diverge(lanes, target);
    }
  }
  /// Parks active lanes, ready to run from `target`. If that leaves none, call reschedule().
  void send(LaneMask lanes, std::uint32_t target) { park({lanes, target, Wait::Nothing}); }
  void reschedule();
  void exit(LaneMask lanes);
  /// Lets other paths run, and convergence barriers open without this one.
  void yield();

  /// BSYNC: the lanes wait for the barrier's other members.
  void converge(LaneMask lanes, unsigned barrier);
  /// BREAK
  void leave(LaneMask lanes, unsigned barrier);

  enum class Wait : std::uint8_t {
    Nothing,
    Convergence,
    Sync,
    ExclusiveSync,  ///< goes on with no lanes but its members
    Collective,     ///< the same, and its members run as one path until end_collective(), wherever they waited
    BlockBarrier,
  };
  /// WARPSYNC: the lanes wait for `members`. Call reschedule() once all lanes have been dealt with.
  void sync(LaneMask lanes, LaneMask members, Wait how, std::uint32_t after_collective = 0);
  void end_collective();

  /// BAR: once every live lane has arrived, the state is AtBarrier.
  void arrive(LaneMask lanes);
  void resume();

  bool converged() const { return parked_count_ == 0; }
  /// Whether the two would do the same from here on.
  bool operator==(const Paths& other) const;

  std::uint32_t next = 0;  ///< the running path's instruction
  LaneMask active = 0, live = 0;
  std::uint8_t active_count = 0;
  WarpState state = WarpState::Exited;
  bool stuck = false;  ///< every live lane waits for another

 private:
  struct Path {
    LaneMask lanes = 0;
    std::uint32_t next = 0;
    Wait wait = Wait::Nothing;
    LaneMask members = 0;  ///< of a sync; a convergence barrier's number
    std::uint32_t after_collective = 0;

    bool operator==(const Path&) const = default;
  };

  void set_active(LaneMask lanes);
  void diverge(LaneMask lanes, std::uint32_t target);
  void park(const Path& path);
  Path unpark(int position);
  void run(int position);
  LaneMask waiting(Wait wait) const;
  LaneMask waiting_like(const Path& path) const;
  bool open(int position);

  std::uint8_t parked_count_ = 0;
  LaneMask yielded_ = 0;

 public:
  std::array<LaneMask, convergence_barriers> members{};  ///< of B0 to B15

 private:
  std::array<Path, warp_size> parked_;  ///< the most recent last
};

}  // namespace warpline::isa

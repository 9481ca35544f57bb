#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "sim/core/cycle.h"
#include "sim/workload/device.h"

namespace warpline::gpu {

/// Queues of work, each done in order, on simulated time.
class Streams {
 public:
  /// Starts a piece of work and gives the cycle at which it ends, or `never` if `finish` will say.
  using Work = std::function<Cycle(Cycle now)>;

  /// None of these takes effect before `issued`, the host's time.
  void add(StreamId stream, Cycle issued, Work work);
  Marker mark(StreamId stream, Cycle issued);
  void wait(StreamId stream, Cycle issued, Marker marker);
  /// A marker for each stream that has work.
  std::vector<Marker> mark_all(Cycle issued);

  void finish(StreamId stream, Cycle end) { streams_.at(stream).free_at = end; }
  /// `never` until it has been reached.
  Cycle reached_at(Marker marker) const { return markers_.at(static_cast<size_t>(marker)); }

  Cycle next_cycle() const;
  /// Starts the earliest piece of work.
  void advance();

 private:
  struct Item {
    Cycle issued = 0;
    std::optional<Marker> after;
    Work work;
  };
  struct Stream {
    Cycle free_at = 0;
    std::deque<Item> items;
  };

  /// When its first item can start; for an empty stream, when it can be forgotten.
  Cycle due(const Stream& stream) const;

  std::map<StreamId, Stream> streams_;
  std::vector<Cycle> markers_;
};

}  // namespace warpline::gpu

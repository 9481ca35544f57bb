#pragma once

#include <map>
#include <optional>

#include "sim/cudart/graph.h"

namespace warpline::cudart {

/// cudaStream_t. Streams that are created get numbers above these.
enum class Stream : std::uintptr_t { Default = 0, Legacy = 1, PerThread = 2 };

/// CUDA's streams, on a device whose own are all independent. The legacy stream and the blocking streams wait for each
/// other through markers.
class Streams {
 public:
  static constexpr unsigned non_blocking = 1;

  struct Options {
    unsigned flags = 0;
    int priority = 0;
  };

  /// Where a stream's work goes while it is being captured: into `graph`, after the nodes of `frontier`.
  struct Capture {
    std::shared_ptr<Graph> graph;
    std::vector<GraphNode> frontier;
  };

  /// The place in a stream after its first `position` pieces of work, or a place in a capture.
  struct Point {
    Stream stream;
    std::uint64_t position;
    Marker marker;
    Capture capture;
  };

  /// Calls `on_idle` whenever a wait leaves nothing queued.
  Streams(Device& device, std::function<void()> on_idle);

  Stream create(Options options);
  /// Its queued work still runs.
  void destroy(Stream stream);
  /// The stream that a handle means on this thread, in this call. Refuses one that is not there.
  Stream resolve(Stream handle);
  const Options& options(Stream stream) { return states_.at(resolve(stream)).options; }

  /// The work is kept, with all that it holds, until the device is next idle.
  void submit(Stream stream, Work work);
  Point mark(Stream stream);
  void wait(Stream stream, const Point& point);
  /// Finishes the stream's work, then starts `callback` on a thread of its own. Nothing else is queued or waited for
  /// until it returns.
  void call_host(Stream stream, std::function<void()> callback);

  void begin_capture(Stream stream);
  bool capturing(Stream stream) { return states_.at(resolve(stream)).capture.graph != nullptr; }
  /// Also for the streams that joined it by waiting for one of its events.
  Graph end_capture(Stream stream);

  void synchronize(const Point& point);
  void synchronize(Stream stream) { synchronize(mark(stream)); }
  void synchronize();
  /// The same as synchronize, but false where that would have to wait for the host.
  bool query(const Point& point);
  bool idle() const { return unfinished_.empty(); }

 private:
  struct State {
    Options options;
    std::uint64_t position = 0;
    std::uint64_t legacy_position = 0;  ///< how much of the legacy stream it has waited for
    std::uint64_t joined_position = 0;  ///< how much of it the legacy stream has waited for
    bool destroyed = false;
    Capture capture;

    bool blocking() const { return !(options.flags & non_blocking); }
  };

  /// Puts in the waits that come before anything new in `stream`, which has been resolved.
  void order(Stream stream);
  void enqueue(Stream stream, Work work);
  void finish(const Point& point);
  void await_callback();
  void become_idle();

  Device& device_;
  std::function<void()> on_idle_;
  std::map<Stream, State> states_{{Stream::Legacy, {}}};
  std::map<Stream, std::uint64_t> unfinished_;  ///< the position of each stream's last work, until it is known done
  std::vector<Work> kept_;
  std::future<void> callback_;
};

}  // namespace warpline::cudart

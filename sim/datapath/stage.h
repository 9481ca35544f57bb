#pragma once

#include <array>
#include <vector>

#include "sim/datapath/stream.h"

namespace warpline::datapath {

enum class Activity { Busy, Starved, Blocked, Fetching };
inline constexpr std::array activity_names{"busy", "starved", "blocked", "fetching"};

/// A stretch of one stage's time. It starts where the one before it ends.
struct Span {
  Cycle end;
  Activity activity;
  Count frame;
};

/// Follows a program, on a clock of its own, for as long as the times that it depends on are known.
class Stage {
 public:
  enum class Wait { Nothing, Input, Output, Tile };

  /// A null input always has values.
  Stage(const Program& program, std::vector<Stream*> inputs, std::vector<Stream*> outputs)
      : program_(program), inputs_(std::move(inputs)), outputs_(std::move(outputs)) {}

  /// Runs until it has finished `frames` frames or must wait, and says whether it got anywhere.
  bool advance(Count frames);
  Wait wait() const { return wait_; }
  const Stream* awaited() const { return awaited_; }
  /// Answers Wait::Tile. Weights are double-buffered: the stage asks for a tile as it starts on the one before.
  void tile_arrives(Cycle cycle);

  void idle_until(Cycle cycle);
  Cycle clock() const { return clock_; }
  Count frames_done() const { return frame_; }
  using Tally = std::array<Cycle, activity_names.size()>;
  const Tally& tally() const { return tally_; }
  void keep_trace(std::vector<Span>* spans) { spans_ = spans; }

  /// Between frames: calls `visit` on each time that later frames depend on, the clock first.
  template <class Visit>
  void for_each_time(Visit visit) {
    visit(clock_);
    // A time that the clock has passed can delay nothing. Bringing it up to the clock lets states be compared.
    const auto pending = [&](Cycle& time) { visit(time = std::max(time, clock_)); };
    if (program_.tiles > 0) pending(tile_ready_);
    for (Stream* output : outputs_) output->for_each_slot(pending);
  }

 private:
  bool fetch();
  bool take(const Step& step);
  bool emit();
  bool stop(Wait wait, const Stream* stream);
  void pass(Activity activity, Cycle until);

  const Program& program_;
  std::vector<Stream*> inputs_, outputs_;
  Cycle clock_ = 0, tile_ready_ = 0;
  Count frame_ = 0, repeat_ = 0;
  size_t step_ = 0;
  bool worked_ = false;
  int tiles_asked_ = 0;  ///< and not yet started on
  Wait wait_ = Wait::Nothing;
  const Stream* awaited_ = nullptr;
  Tally tally_{};
  std::vector<Span>* spans_ = nullptr;
};

}  // namespace warpline::datapath

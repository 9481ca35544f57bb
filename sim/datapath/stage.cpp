#include "sim/datapath/stage.h"

namespace warpline::datapath {

inline void Stage::pass(Activity activity, Cycle until) {
  if (until <= clock_) return;
  tally_[static_cast<size_t>(activity)] += until - clock_;
  clock_ = until;
  if (!spans_) return;
  if (!spans_->empty() && spans_->back().activity == activity && spans_->back().frame == frame_) spans_->pop_back();
  spans_->push_back({until, activity, frame_});
}

void Stage::idle_until(Cycle cycle) { pass(Activity::Starved, cycle); }

inline bool Stage::stop(Wait wait, const Stream* stream) {
  wait_ = wait;
  awaited_ = stream;
  return false;
}

inline bool Stage::fetch() {
  if (tiles_asked_ == 1) pass(Activity::Fetching, tile_ready_);
  if (tiles_asked_ < 2) return stop(Wait::Tile, nullptr);
  --tiles_asked_;
  return true;
}

void Stage::tile_arrives(Cycle cycle) {
  tile_ready_ = cycle;
  ++tiles_asked_;
}

inline bool Stage::take(const Step& step) {
  Cycle start = clock_;
  for (size_t i = 0; i < step.takes.size(); ++i) {
    if (!inputs_[i]) continue;
    if (!inputs_[i]->has(step.takes[i].need)) return stop(Wait::Input, inputs_[i]);
    start = std::max(start, inputs_[i]->arrival());
  }
  pass(Activity::Starved, start);
  for (size_t i = 0; i < step.takes.size(); ++i) {
    if (inputs_[i]) inputs_[i]->release(step.takes[i].release, start);
  }
  return true;
}

inline bool Stage::emit() {
  Cycle room = clock_;
  for (const Stream* output : outputs_) {
    if (output->full()) return stop(Wait::Output, output);
    room = std::max(room, output->free_from());
  }
  pass(Activity::Blocked, room);
  for (Stream* output : outputs_) output->write(room);
  return true;
}

bool Stage::advance(Count frames) {
  bool moved = false;
  while (frame_ < frames) {
    const Step& step = program_.steps[step_];
    if (!worked_) {
      if (!(step.awaits_tile ? fetch() : take(step))) return moved;
      pass(Activity::Busy, clock_ + step.cycles);
      moved = worked_ = true;
    }
    if (step.emits && !emit()) return moved;
    moved = true;
    worked_ = false;
    if (++repeat_ < step.times) continue;
    repeat_ = 0;
    if (++step_ < program_.steps.size()) continue;
    step_ = 0;
    ++frame_;
  }
  wait_ = Wait::Nothing;
  return moved;
}

}  // namespace warpline::datapath

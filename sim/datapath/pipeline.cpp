#include "sim/datapath/pipeline.h"

#include <numeric>

namespace warpline::datapath {

Pipeline::Pipeline(const Design& design, size_t first)
    : design_(design), first_(first), streams_(design.channels.size()), neighbours_(design.units.size()) {
  for (size_t i = 0; i < streams_.size(); ++i) {
    const Design::Channel& channel = design.channels[i];
    if (channel.from < first) continue;
    streams_[i].emplace(channel);
    neighbours_[channel.from].push_back(channel.to);
    neighbours_[channel.to].push_back(channel.from);
  }
  const auto ends = [&](const std::vector<size_t>& channels) {
    std::vector<Stream*> streams(channels.size());
    std::ranges::transform(channels, streams.begin(), [&](size_t i) { return streams_[i] ? &*streams_[i] : nullptr; });
    return streams;
  };
  for (size_t i = first; i < design.units.size(); ++i) {
    stages_.emplace_back(design.units[i].program, ends(design.units[i].inputs), ends(design.units[i].outputs));
  }
}

void Pipeline::admit_frame() {
  if (!design_.one_frame_at_a_time || stages_.back().frames_done() == 0) return;
  const Cycle empty_from = finish();
  for (size_t i = first_; i < design_.units.size(); ++i) {
    if (design_.units[i].inputs.empty()) stage(i).idle_until(empty_from);
  }
}

bool Pipeline::run_frame() {
  admit_frame();
  ++frames_;
  std::vector<size_t> ready(stages_.size());
  std::iota(ready.rbegin(), ready.rend(), first_);
  std::vector<char> is_ready(design_.units.size(), 1);
  while (!ready.empty()) {
    const size_t unit = ready.back();
    ready.pop_back();
    is_ready[unit] = 0;
    Stage& current = stage(unit);
    bool moved = current.advance(frames_);
    while (current.wait() == Stage::Wait::Tile) {
      current.tile_arrives(current.clock() + design_.units[unit].tile_cycles);
      moved = current.advance(frames_) || moved;
    }
    if (!moved) continue;
    for (const size_t other : neighbours_[unit]) {
      if (is_ready[other] == 0) ready.push_back(other);
      is_ready[other] = 1;
    }
  }
  return std::ranges::all_of(stages_, [&](const Stage& each) { return each.frames_done() == frames_; });
}

Pipeline::State Pipeline::state() {
  State state{finish()};
  for (Stage& each : stages_) each.for_each_time([&](Cycle time) { state.push_back(time); });
  return state;
}

void Pipeline::restore(const State& state) {
  size_t next = 1;
  for (Stage& each : stages_) each.for_each_time([&](Cycle& time) { time = state[next++]; });
}

Cycle Pipeline::finish() const {
  Cycle last = 0;
  for (size_t i = design_.units.size() - 1; i >= first_ && !design_.units[i].layer; --i) {
    last = std::max(last, stages_[i - first_].clock() + design_.units[i].program.delay);
  }
  return last;
}

void Rhythm::observe(Pipeline::State state) {
  states_.push_front(std::move(state));
  if (states_.size() > 2 * longest_period + 1) states_.pop_back();
  const Pipeline::State& now = states_[0];
  gains_.resize(now.size());
  period_ = 0;
  for (size_t period = 1; period < states_.size() && period <= longest_period; ++period) {
    const Pipeline::State& then = states_[period];
    std::ranges::transform(now, then, gains_.begin(), std::minus());
    interval_ = std::min(interval_, static_cast<double>(std::ranges::max(gains_)) / static_cast<double>(period));
    bool holds = 2 * period < states_.size();
    for (size_t i = 0; holds && i < now.size(); ++i) holds = gains_[i] >= then[i] - states_[2 * period][i];
    if (!holds) continue;
    period_ = static_cast<Count>(period);
    return;
  }
}

bool Rhythm::steady() const { return proven() && std::ranges::min(gains_) == std::ranges::max(gains_); }

}  // namespace warpline::datapath

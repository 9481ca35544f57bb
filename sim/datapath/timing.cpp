#include "sim/datapath/timing.h"

#include <fmt/core.h>

#include "sim/datapath/model.h"

namespace warpline::datapath {
namespace {

constexpr Count most_settling_frames = 256, most_traced_words = 1 << 23, most_dram_bytes = Count{1} << 38;

/// One pipeline under SystemC, with the measurements that are taken between its frames.
class Bench {
 public:
  Bench(const Design& design, const Config& config, Timing& timing)
      : pipeline(design), model_(pipeline, config), timing_(timing), logs_(design.channels.size()) {
    timing.peaks.resize(logs_.size());
    for (size_t i = 0; i < logs_.size(); ++i) pipeline.stream(i).keep_log(&logs_[i]);
  }

  /// Runs until one more frame has left, while inputs enter up to frame `admitted`, and gives the time.
  Cycle next_frame(Count admitted = 0) {
    ++frames;
    model_.run(frames, pipeline.design().one_frame_at_a_time ? frames : std::max(frames, admitted));
    for (size_t i = 0; i < logs_.size(); ++i) digest(i);
    return pipeline.finish();
  }

  /// Shares out each stage's time over the next `count` frames, and gives their mean interval.
  double tally(Count count, Count admitted = 0) {
    const std::vector<Design::Unit>& units = pipeline.design().units;
    std::vector<Stage::Tally> before(units.size());
    for (size_t i = 0; i < units.size(); ++i) before[i] = pipeline.stage(i).tally();
    const Cycle start = pipeline.finish();
    for (Count i = 0; i < count; ++i) next_frame(admitted);
    const double mean = static_cast<double>(pipeline.finish() - start) / static_cast<double>(count);
    timing_.activities.resize(units.size());
    for (size_t i = 0; i < units.size(); ++i) {
      auto& cycles = timing_.activities[i];
      std::ranges::transform(pipeline.stage(i).tally(), before[i], cycles.begin(), std::minus());
      // Stages may stand at different points of their frames, so only the proportions of the waits carry over.
      const auto busy = static_cast<double>(units[i].program.cycles());
      const double waited = cycles[1] + cycles[2] + cycles[3];
      for (double& share : cycles) share = waited > 0 ? share * std::max(mean - busy, 0.0) / waited : 0;
      cycles[0] = busy;
    }
    return mean;
  }

  Pipeline pipeline;
  Count frames = 0;

 private:
  /// Finds a channel's peak so far, and keeps in its log only the words that later ones may still meet.
  void digest(size_t index) {
    auto& [entered, freed] = logs_[index];
    size_t gone = 0, most = 0;
    for (size_t word = 0; word < entered.size() && word <= freed.size(); ++word) {
      while (gone < word && freed[gone] < entered[word]) ++gone;
      most = std::max(most, word + 1 - gone);
    }
    timing_.peaks[index] = std::max(timing_.peaks[index], fifo_words(pipeline.design().channels[index], most));
    entered.erase(entered.begin(), entered.begin() + gone);
    freed.erase(freed.begin(), freed.begin() + gone);
  }

  Model model_;
  Timing& timing_;
  std::vector<Stream::Log> logs_;
};

/// Where stages share nothing, each frame follows from the state that the last one left.
void run_with_proof(const Design& design, const Config& config, Count frames, Timing& timing) {
  Bench bench(design, config, timing);
  Rhythm rhythm;
  const auto step = [&] {
    const Cycle finish = bench.next_frame();
    rhythm.observe(bench.pipeline.state());
    return finish;
  };
  timing.total = timing.latency = step();
  while (bench.frames < frames) {
    timing.total = step();
    const Count left = frames - bench.frames;
    if (rhythm.proven() && rhythm.gains()[0] == std::ranges::max(rhythm.gains()) && left % rhythm.period() == 0) {
      if (static_cast<double>(left) * rhythm.interval() > 0x1p61)
        throw InputError("the frames pass the limit of 2^61 cycles");
      timing.total += left / rhythm.period() * rhythm.gains()[0];
      break;
    }
  }
  for (Count i = 0; i < most_settling_frames && !rhythm.proven(); ++i) step();
  timing.interval = rhythm.interval();
  timing.proven = rhythm.proven();

  // A stage that is barely faster than the bottleneck may take thousands of frames to fill the FIFO after it. Every
  // time is sure to make its present gains, so they can be granted at once.
  if (rhythm.proven() && !rhythm.steady()) {
    Pipeline::State state = bench.pipeline.state();
    const Cycle periods = (Cycle{1} << 52) / std::ranges::max(rhythm.gains());
    for (size_t i = 0; i < state.size(); ++i) state[i] += periods * rhythm.gains()[i];
    bench.pipeline.restore(state);
    rhythm = {};
    // FIFOs that hold very many frames are left part full.
    const Count affordable = std::clamp((Count{1} << 22) / std::ssize(state), Count{1}, most_settling_frames);
    for (Count i = 0; i < affordable && !rhythm.steady(); ++i) step();
  }
  bench.tally(std::max<Count>(rhythm.period(), 1));
}

/// Through DRAM a later frame can delay an earlier one, so every frame is simulated, with the next ones behind it.
void run_every_frame(const Design& design, const Config& config, Count frames, Timing& timing) {
  double bytes = 0;
  for (const Design::Unit& unit : design.units) bytes += unit.program.tiles * unit.program.tile_bytes;
  if (bytes * static_cast<double>(frames) > most_dram_bytes) {
    throw InputError(
        fmt::format("with weights in DRAM every frame is simulated, and {} pass the limit of 256 GiB fetched", frames));
  }
  const auto batch = [&](Count count) {
    Bench bench(design, config, timing);
    while (bench.frames < count) bench.next_frame(count);
    return bench.pipeline.finish();
  };
  timing.latency = batch(1);
  timing.total = batch(frames);
  constexpr Count settling = 16, measured = 16;
  Bench bench(design, config, timing);
  while (bench.frames < settling) bench.next_frame(never);
  timing.interval = bench.tally(measured, never);
}

void trace(const Design& design, const Config& config, Timing& timing) {
  Pipeline pipeline(design);
  timing.spans.resize(design.units.size());
  timing.logs.resize(design.channels.size());
  for (size_t i = 0; i < timing.spans.size(); ++i) pipeline.stage(i).keep_trace(&timing.spans[i]);
  for (size_t i = 0; i < timing.logs.size(); ++i) pipeline.stream(i).keep_log(&timing.logs[i]);
  Model model(pipeline, config);
  for (Count frame = design.one_frame_at_a_time ? 1 : timing.traced_frames; frame <= timing.traced_frames; ++frame) {
    model.run(frame, frame);
    timing.traced_cycles = pipeline.finish();
  }
}

}  // namespace

Count fifo_words(const Design::Channel& channel, Count words) {
  return std::clamp<Count>(ceil_div(words * channel.written - channel.fixed, channel.width), 0, channel.depth);
}

Timing simulate(const Design& design, const Config& config, Count frames) {
  Count words = 0;
  for (const Design::Channel& channel : design.channels) words += channel.values / channel.written;
  Timing timing{.traced_frames = std::min({frames, Timing::most_traced_frames, ceil_div(most_traced_words, words)})};
  (design.uses_dram() ? run_every_frame : run_with_proof)(design, config, frames, timing);
  trace(design, config, timing);
  return timing;
}

}  // namespace warpline::datapath

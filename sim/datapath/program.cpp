#include "sim/datapath/program.h"

#include <algorithm>
#include <numeric>

namespace warpline::datapath {
namespace {

using network::Layer;
using network::Shape;

/// A window's geometry in rows. A signal of one row is taken as a column, so that it need not be buffered whole.
struct Rows {
  explicit Rows(const Layer& layer) {
    const bool flat = layer.input().height == 1 && layer.shape.height == 1;
    const network::Slide& across = flat ? layer.rows : layer.columns;
    slide = flat ? layer.columns : layer.rows;
    in = flat ? layer.input().width : layer.input().height;
    out = flat ? layer.shape.width : layer.shape.height;
    values = layer.input().size() / in;
    pixels_in = layer.input().pixels() / in + across.before + across.after;
    pixels_out = layer.shape.pixels() / out;
  }

  network::Slide slide;
  Count in, out, values, pixels_in, pixels_out;
};

/// A pool with one window over its whole input only accumulates.
bool is_global_pool(const Layer& layer) {
  return layer.has_window() && !layer.has_weights() && layer.shape.pixels() == 1;
}

bool slides(const Layer& layer) {
  if (!layer.has_window() || is_global_pool(layer)) return false;
  return layer.rows.kernel * layer.columns.kernel > 1 || layer.rows.stride * layer.columns.stride > 1 ||
         layer.shape.pixels() != layer.input().pixels();
}

/// Only a layer that picks among its inputs, as argmax does, may have more lanes than outputs.
Count output_folds(const Layer& layer, const Fold& fold) {
  return layer.shape.channels / std::gcd(layer.shape.channels, fold.pe);
}

Cycle pixel_cycles(const Layer& layer, const Fold& fold) {
  return layer.fan_in() / fold.simd * output_folds(layer, fold);
}

/// A line buffer takes in one word a cycle, padding included, while the row before is being worked on.
Cycle row_cycles(const Layer& layer, const Fold& fold) {
  const Rows rows(layer);
  const Cycle intake = ceil_div(layer.input().channels, fold.simd * std::min(fold.pe, layer.groups));
  return std::max(rows.pixels_out * pixel_cycles(layer, fold),
                  std::min(rows.slide.stride, rows.in) * rows.pixels_in * intake);
}

/// Writes the steps of one layer. A word of a feature map is a pixel; a word of a vector is PE or SIMD values.
class Writer {
 public:
  Writer(const Layer& layer, const Fold& fold, const Config& config)
      : layer_(layer), fold_(fold), config_(config), folds_(output_folds(layer, fold)) {
    program_.word = layer.shape.channels / (is_vector() ? folds_ : 1);
    program_.delay = config.pipeline;
    for (const Layer::Source& source : layer.sources) program_.reads.push_back(source.shape.channels);
    program_.holds.resize(layer.sources.size());
    if (layer.has_weights() && folds_ > 1) program_.scratch = layer.fan_in();
    if (fold.streams_weights) choose_tile();
  }

  Program write() && {
    if (slides(layer_) || (fold_.streams_weights && !is_vector())) {
      window();
    } else if (layer_.has_weights()) {
      matrix();
    } else if (layer_.kind == Layer::Kind::Reorder) {
      reorder();
    } else if (layer_.kind == Layer::Kind::Map || layer_.kind == Layer::Kind::Join) {
      value_by_value();
    } else {
      pixel_by_pixel();
    }
    program_.add({.cycles = config_.gap()});
    return std::move(program_);
  }

 private:
  bool is_vector() const { return layer_.shape.pixels() == 1; }
  Cycle fold_time() const { return layer_.fan_in() / fold_.simd; }

  /// A tile is the weights of a whole number of output folds.
  void choose_tile() {
    const Count bytes = weight_bytes(layer_);
    for (const Count tiles : divisors(folds_)) {
      if (tiles == 1 || bytes / tiles >= config_.tile_bytes) tiles_ = tiles;
    }
    program_.tile_bytes = ceil_div(bytes, tiles_);
    program_.tiles = tiles_ * fetches_per_frame(layer_);
  }

  void await_tile() {
    if (fold_.streams_weights) program_.add({.awaits_tile = true});
  }

  /// The output folds of a vector after the first, which reuse the inputs that it stored.
  void later_folds() {
    for (Count tile = 0; tile < tiles_; ++tile) {
      if (tile > 0) await_tile();
      program_.add({.cycles = fold_time(), .emits = true, .times = folds_ / tiles_ - (tile == 0)});
    }
  }

  void matrix() {
    const Count inputs = layer_.input().channels;
    if (!is_vector()) {
      program_.add({false, {{inputs, inputs}}, pixel_cycles(layer_, fold_), true, layer_.shape.pixels()});
      return;
    }
    const Count read = program_.reads[0] = fold_.simd * layer_.groups;
    await_tile();
    program_.add({false, {{read, read}}, 1, false, fold_time() - 1});
    program_.add({false, {{read, read}}, 1, true});
    later_folds();
  }

  /// Works a row of outputs at a time, from a line buffer that fills and empties by whole rows.
  void window() {
    const Rows rows(layer_);
    const Count ahead = layer_.has_weights() && slides(layer_) ? config_.lookahead_rows : 0;
    const Count kept = rows.slide.reach() + std::max(rows.slide.stride, ahead);
    program_.holds[0] = std::min(kept, rows.in) * rows.values;
    Count released = 0;
    for (Count row = 0; row < rows.out; ++row) {
      const bool last = row + 1 == rows.out;
      const Count needed = std::clamp(rows.slide.start(row) + rows.slide.reach() + ahead, released, rows.in);
      const Count spent = last ? rows.in : std::clamp(rows.slide.start(row + 1), released, rows.in);
      // Rows that no window covers are let go once they have come, which must not hold up this row.
      const Count used = std::min(spent, needed);
      program_.add({.takes = {{(needed - released) * rows.values, 0}}});
      output_row(rows, {.takes = {{0, (used - released) * rows.values}}});
      program_.add({.takes = {{rows.values, rows.values}}, .times = spent - used});
      released = spent;
    }
  }

  void output_row(const Rows& rows, const Step& release) {
    const Cycle pixel = pixel_cycles(layer_, fold_), row = rows.pixels_out * pixel;
    program_.add({.cycles = row_cycles(layer_, fold_) - row});
    if (is_vector()) {
      await_tile();
      program_.add({.cycles = fold_time(), .emits = true});
      program_.add(release);
      later_folds();
    } else if (fold_.streams_weights) {
      // Each tile serves the whole row, so no pixel is complete before the last tile.
      program_.add({.awaits_tile = true, .cycles = row / tiles_, .times = tiles_});
      program_.add(release);
      program_.add({.emits = true, .times = rows.pixels_out});
      program_.scratch = rows.pixels_out * layer_.shape.channels;
    } else {
      const Cycle reading = layer_.groups == 1 ? fold_time() : pixel;
      program_.add({.cycles = pixel, .emits = true, .times = rows.pixels_out - 1});
      program_.add({.cycles = reading});
      program_.add({.takes = release.takes, .cycles = pixel - reading, .emits = true});
    }
  }

  void value_by_value() {
    const Count word = program_.word;
    std::ranges::fill(program_.reads, word);
    program_.add({false, std::vector(layer_.sources.size(), Step::Take{word, word}), word / fold_.pe, true,
                  layer_.shape.size() / word});
  }

  /// Takes in all that an output pixel depends on, then writes it.
  void pixel_by_pixel() {
    std::vector<Step::Take> takes;
    takes.reserve(program_.reads.size());
    for (const Count read : program_.reads) takes.push_back({read, read});
    const Cycle pixel = fold_cycles(layer_, fold_) / layer_.shape.pixels();
    if (!is_vector()) {
      program_.add({false, takes, pixel, true, layer_.shape.pixels()});
      return;
    }
    const Count pixels = layer_.input().pixels();
    program_.add({false, takes, (pixel - folds_) / pixels, false, pixels});
    program_.add({.cycles = 1, .emits = true, .times = folds_});
    program_.scratch = layer_.shape.channels;
  }

  /// Keeps each input word from its arrival until the last output word that draws on it or on one before it.
  void reorder() {
    const network::Values positions = layer_.positions();
    const Count read = program_.reads[0], word = program_.word, words = layer_.shape.size() / word;
    std::vector<Count> oldest(words + 1, layer_.input().size() / read), newest(words);
    for (Count i = words; i-- > 0;) {
      oldest[i] = oldest[i + 1];
      for (Count j = i * word; j < (i + 1) * word; ++j) {
        if (positions[j] < 0) continue;
        const Count source = static_cast<Count>(positions[j]) / read;
        oldest[i] = std::min(oldest[i], source);
        newest[i] = std::max(newest[i], source + 1);
      }
    }
    Count released = 0;
    for (Count i = 0; i < words; ++i) {
      const Count needed = std::max(newest[i], released), used = std::min(oldest[i + 1], needed);
      program_.holds[0] = std::max(program_.holds[0], (needed - released - 1) * read);
      program_.add({false, {{(needed - released) * read, (used - released) * read}}, word / fold_.pe, true});
      released = used;
      if (i + 1 < words && newest[i + 1] == 0) continue;  // padding waits for nothing
      program_.add({.takes = {{read, read}}, .times = oldest[i + 1] - used});
      released = oldest[i + 1];
    }
  }

  const Layer& layer_;
  const Fold& fold_;
  const Config& config_;
  const Count folds_;
  Count tiles_ = 1;
  Program program_;
};

}  // namespace

void Program::add(Step step) {
  if (step.times == 0 || (!step.awaits_tile && step.takes.empty() && step.cycles == 0 && !step.emits)) return;
  if (Step* last = steps.empty() ? nullptr : &steps.back(); last && last->awaits_tile == step.awaits_tile &&
                                                            last->takes == step.takes && last->cycles == step.cycles &&
                                                            last->emits == step.emits) {
    last->times += step.times;
  } else {
    steps.push_back(std::move(step));
  }
}

Cycle Program::cycles() const {
  Cycle total = 0;
  for (const Step& step : steps) total += step.cycles * step.times;
  return total;
}

Cycle fold_cycles(const Layer& layer, const Fold& fold) {
  if (slides(layer)) return Rows(layer).out * row_cycles(layer, fold);
  if (layer.has_weights()) return layer.shape.pixels() * pixel_cycles(layer, fold);
  const bool reads_first = is_global_pool(layer) || layer.kind == Layer::Kind::Normalise;
  const Cycle reading = reads_first ? layer.input().pixels() * ceil_div(layer.input().channels, fold.pe) : 0;
  return reading + layer.shape.pixels() * output_folds(layer, fold);
}

Count weight_bytes(const Layer& layer) { return ceil_div(layer.weight_count() * layer.weight_bits, 8); }

Count fetches_per_frame(const Layer& layer) { return Rows(layer).out; }

Program layer_program(const Layer& layer, const Fold& fold, const Config& config) {
  return Writer(layer, fold, config).write();
}

Program link_program(Count values, Count word, int bits, bool inward, const Config& config) {
  Program program{.word = word, .delay = config.link.latency};
  if (!inward) {
    program.reads = {word};
    program.holds = {0};
  }
  memory::Link link({.bandwidth = config.link.bandwidth});
  Count bytes = 0;
  Cycle done = 0;
  for (Count sent = word; sent <= values; sent += word) {
    const Count more = ceil_div(sent * bits, 8) - bytes;
    const Cycle cycles = std::max<Cycle>(link.transfer(0, more) - done, 1);
    program.add({false, std::vector(program.reads.size(), Step::Take{word, word}), cycles, inward});
    bytes += more;
    done += cycles;
  }
  return program;
}

Program as_one_step(const Program& program) {
  Step whole{.takes = std::vector<Step::Take>(program.reads.size()), .cycles = program.cycles()};
  Program result = program;
  result.word = 0;
  for (const Step& step : program.steps) {
    if (step.emits) result.word += program.word * step.times;
    for (size_t i = 0; i < step.takes.size(); ++i) whole.takes[i].release += step.takes[i].release * step.times;
  }
  result.steps.clear();
  result.scratch = 0;
  for (size_t i = 0; i < whole.takes.size(); ++i) {
    result.scratch += result.reads[i] = whole.takes[i].need = whole.takes[i].release;
    result.holds[i] = 0;
  }
  result.add({.takes = whole.takes});
  const Cycle share = program.tiles > 0 ? whole.cycles / program.tiles : 0;
  result.add({.awaits_tile = true, .cycles = share, .times = program.tiles});
  result.add({.cycles = whole.cycles - share * program.tiles, .emits = result.word > 0});
  // A layer's cycles include the draining of its pipeline. Only a link's delay comes on top.
  if (!program.reads.empty() && result.word > 0) result.delay = 0;
  return result;
}

std::vector<Count> divisors(Count number) {
  std::vector<Count> found;
  for (Count factor = 1; factor * factor <= number; ++factor) {
    if (number % factor != 0) continue;
    found.push_back(factor);
    if (factor * factor != number) found.push_back(number / factor);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace warpline::datapath

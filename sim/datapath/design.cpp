#include "sim/datapath/design.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/core/units.h"
#include "sim/datapath/folding.h"
#include "sim/datapath/sizing.h"

namespace warpline::datapath {
namespace {

constexpr Count most_words = Count{1} << 26;

void connect(Design& design, size_t from, size_t to, const Config& config) {
  Design::Unit &producer = design.units[from], &consumer = design.units[to];
  const size_t port = consumer.inputs.size();
  const Count written = producer.program.word, read = consumer.program.reads[port];
  Design::Channel channel{.from = from,
                          .to = to,
                          .values = producer.layer->shape.size(),
                          .bits = producer.layer->activation_bits,
                          .written = written,
                          .read = read,
                          .fixed = written + read - std::gcd(written, read) + consumer.program.holds[port],
                          .width = std::max(written, read),
                          .delay = producer.program.delay + (written != read ? config.converter : 0)};
  if (producer.layer->has_window()) channel.width = std::max(channel.width, producer.layer->shape.channels);
  if (channel.width * channel.bits < 8) channel.width = std::max(channel.width, config.packed_values);
  const std::string own = consumer.program.reads.size() > 1 ? fmt::format("fifo_{}", port + 1) : "fifo";
  channel.key = consumer.name + "." + own;
  // The user's depths count words, which only the streaming schedule has.
  if (consumer.layer && config.schedule == Schedule::Streaming) {
    const std::optional<Count> depth = consumer.layer->chosen(consumer.layer->chosen(own) ? own : "fifo");
    channel.width = consumer.layer->chosen("fifo_width").value_or(channel.width);
    channel.depth = depth.value_or(Design::Channel::unbounded);
    channel.chosen = depth.has_value();
  }
  producer.outputs.push_back(design.channels.size());
  consumer.inputs.push_back(design.channels.size());
  design.channels.push_back(channel);
}

/// The input link delivers words of the width that its first consumer reads.
Count first_read(const Design& design, size_t input) {
  for (const Design::Unit& unit : design.units) {
    for (size_t port = 0; port < unit.layer->sources.size(); ++port) {
      if (unit.layer->sources[port].layer == input) return unit.program.reads[port];
    }
  }
  return design.units[input].layer->shape.channels;
}

void refuse_if_too_many_words(Count words) {
  if (words > most_words) throw InputError("the network passes the limit of 2^26 words moved or queued in a frame");
}

}  // namespace

Count Design::multipliers() const {
  Count total = 0;
  for (const Unit& unit : units) total += unit.multipliers();
  return total;
}

Count Design::memory_bytes(const Unit& unit) const {
  Count bits = unit.inputs.empty() ? 0 : unit.program.scratch * channels[unit.inputs[0]].bits;
  for (const size_t input : unit.inputs) bits += channels[input].capacity() * channels[input].bits;
  const Count weights = unit.layer ? weight_bytes(*unit.layer) : 0;
  return ceil_div(bits, 8) + (unit.fold.streams_weights ? 2 * unit.program.tile_bytes : weights);
}

Count Design::memory_bytes() const {
  Count total = 0;
  for (const Unit& unit : units) total += memory_bytes(unit);
  return total;
}

bool Design::uses_dram() const {
  return std::ranges::any_of(units, [](const Unit& unit) { return unit.fold.streams_weights; });
}

Design lay_out(const network::Network& network, const std::vector<Fold>& folds, const Config& config) {
  Design design{.one_frame_at_a_time = config.schedule == Schedule::Unpipelined};
  const Cycle dram_time = dram_cycles(network, folds, config);
  for (size_t i = 0; i < folds.size(); ++i) {
    const network::Layer& layer = network.layers[i];
    refuse_if_too_many_words(layer.shape.pixels());
    Design::Unit& unit = design.units.emplace_back(Design::Unit{layer.name, &layer, folds[i]});
    if (!unit.is_link()) unit.program = layer_program(layer, unit.fold, config);
    if (unit.program.tiles > 0) unit.tile_cycles = dram_time / unit.program.tiles;
  }
  const auto link = [&](size_t at, Count word, bool inward) {
    const network::Layer& layer = network.layers[at];
    refuse_if_too_many_words(layer.shape.size() / word);
    return link_program(layer.shape.size(), word, layer.activation_bits, inward, config);
  };
  for (const network::Terminal& input : network.inputs) {
    design.units[input.layer].program = link(input.layer, first_read(design, input.layer), true);
  }
  for (const network::Terminal& output : network.outputs) {
    const size_t number = design.units.size() - folds.size() + 1;
    design.units.push_back({.name = network.outputs.size() == 1 ? "output" : fmt::format("output-{}", number),
                            .program = link(output.layer, design.units[output.layer].program.word, false)});
  }
  for (size_t i = 0; i < design.units.size(); ++i) {
    Design::Unit& unit = design.units[i];
    if (config.schedule != Schedule::Streaming) unit.program = as_one_step(unit.program);
    if (!unit.layer) connect(design, network.outputs[i - folds.size()].layer, i, config);
    for (size_t port = 0; unit.layer && port < unit.layer->sources.size(); ++port) {
      connect(design, unit.layer->sources[port].layer, i, config);
    }
  }
  Count words = 0;
  for (const Design::Channel& channel : design.channels) words += channel.capacity() / channel.written;
  refuse_if_too_many_words(words);
  return design;
}

Design plan(const network::Network& network, const Config& config) {
  // What the buffers take is known only once the FIFOs are sized, so weights give way until the two fit together.
  for (Count room = config.memory;;) {
    const std::vector<Fold> folds = fold_layers(network, config, room);
    Design design = lay_out(network, folds, config);
    size_fifos(design);
    const Count needed = design.memory_bytes();
    if (needed <= config.memory) return design;
    Count resident = 0;
    for (size_t i = 0; i < folds.size(); ++i)
      resident += folds[i].streams_weights ? 0 : weight_bytes(network.layers[i]);
    if (resident == 0 || resident > room) {
      throw InputError(
          fmt::format("even with its large layers' weights in DRAM the network needs {} on the chip, past the limit "
                      "of {} that 'memory' sets",
                      format_quantity(needed, Unit::Bytes), format_quantity(config.memory, Unit::Bytes)));
    }
    room = std::max<Count>(resident - (needed - config.memory), 0);
  }
}

}  // namespace warpline::datapath

#include "sim/datapath/folding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "sim/core/units.h"

namespace warpline::datapath {
namespace {

/// A stage without multipliers is cheap to widen, so it gets lanes enough to take this small a part of the interval
/// and add little latency.
constexpr Cycle light_stage_speedup = 8;

std::vector<Count> factors(const network::Layer& layer, const std::string& choice, Count whole) {
  std::vector<Count> legal = divisors(whole);
  const std::optional<Count> chosen = layer.chosen(choice);
  if (!chosen) return legal;
  if (whole % *chosen == 0) return {*chosen};
  throw InputError(layer.choices.at(choice).where,
                   fmt::format("layer '{}': {} {} does not divide its {} {}; the legal values are {}", layer.name,
                               choice, *chosen, whole, choice == "pe" ? "channels" : "inputs", fmt::join(legal, ", ")));
}

struct Candidate {
  Fold fold;
  Cycle cycles;
};

/// The foldings that no smaller one matches, from the smallest. Among equals a wide SIMD wins: it needs fewer
/// accumulators.
std::vector<Candidate> candidates(const network::Layer& layer) {
  if (layer.sources.empty()) return {{{}, 0}};
  std::vector<Candidate> all, useful;
  const std::vector<Count> simds = factors(layer, "simd", layer.has_weights() ? layer.fan_in() : 1);
  const network::Shape& worked_on = layer.kind == network::Layer::Kind::Normalise ? layer.input() : layer.shape;
  for (const Count pe : factors(layer, "pe", worked_on.channels)) {
    for (const Count simd : simds) all.push_back({{pe, simd}, fold_cycles(layer, {pe, simd})});
  }
  std::ranges::sort(all, {},
                    [](const Candidate& c) { return std::array{c.fold.pe * c.fold.simd, c.cycles, c.fold.pe}; });
  for (const Candidate& candidate : all) {
    if (useful.empty() || candidate.cycles < useful.back().cycles) useful.push_back(candidate);
  }
  return useful;
}

/// Sends to DRAM the weights that are fetched least often, the largest first, then takes back any that still fit.
std::vector<Fold> place_weights(const network::Network& network, const Config& config, Count room) {
  std::vector<Fold> folds(network.layers.size());
  std::vector<size_t> order;
  Count in_dram = 0;
  for (size_t i = 0; i < folds.size(); ++i) {
    const Count bytes = weight_bytes(network.layers[i]);
    room -= bytes;
    if (bytes > 2 * config.tile_bytes) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](size_t i) {
    return std::tuple(fetches_per_frame(network.layers[i]), -weight_bytes(network.layers[i]), i);
  });
  for (const size_t i : order) {
    if (room + in_dram >= 0) break;
    folds[i].streams_weights = true;
    in_dram += weight_bytes(network.layers[i]);
  }
  std::ranges::reverse(order);
  for (const size_t i : order) {
    if (!folds[i].streams_weights || room + in_dram < weight_bytes(network.layers[i])) continue;
    folds[i].streams_weights = false;
    in_dram -= weight_bytes(network.layers[i]);
  }
  if (in_dram > config.dram.size) {
    throw InputError(
        fmt::format("{} of weights pass the limit that 'dram.size' sets", format_quantity(in_dram, Unit::Bytes)));
  }
  return folds;
}

/// No folding makes a link faster than its bandwidth, or than a pixel a cycle.
Cycle link_cycles(const network::Network& network, const Config& config) {
  Cycle longest = 1;
  for (const auto* terminals : {&network.inputs, &network.outputs}) {
    for (const network::Terminal& terminal : *terminals) {
      const network::Layer& layer = network.layers[terminal.layer];
      const Count bytes = ceil_div(layer.shape.size() * layer.activation_bits, 8);
      longest = std::max(longest, memory::Link({.bandwidth = config.link.bandwidth}).transfer(0, bytes));
    }
  }
  return longest;
}

class Folder {
 public:
  Folder(const network::Network& network, const Config& config, std::vector<Fold> placed)
      : network_(network), config_(config), folds_(std::move(placed)) {
    fastest_ = slowest_ = std::max(link_cycles(network, config), dram_cycles(network, folds_, config));
    for (const network::Layer& layer : network.layers) {
      candidates_.push_back(candidates(layer));
      fastest_ = std::max(fastest_, candidates_.back().back().cycles + config.gap());
      slowest_ = std::max(slowest_, candidates_.back().front().cycles + config.gap());
      any_chosen_ = any_chosen_ || layer.chosen("pe") || layer.chosen("simd");
    }
  }

  std::vector<Fold> fold() {
    Cycle best = fastest_;
    if (const Count least = fold_for(slowest_); least <= config_.multipliers) {
      for (Cycle fits = slowest_; best < fits;) {
        const Cycle middle = std::midpoint(best, fits);
        fold_for(middle) <= config_.multipliers ? fits = middle : best = middle + 1;
      }
    } else if (!any_chosen_) {
      throw InputError(
          fmt::format("the network needs at least {} multipliers, one a layer, past the limit of {} that "
                      "'multipliers' sets",
                      least, config_.multipliers));
    }
    const double wanted = config_.target_rate > 0 ? std::floor(config_.clock / config_.target_rate) : best;
    if (wanted < best) {
      throw InputError(fmt::format("target_rate: {} is past the limit of {} that {} this network",
                                   format_quantity(config_.target_rate, Unit::PerSecond),
                                   format_quantity(config_.clock / best, Unit::PerSecond),
                                   best > fastest_ ? "'multipliers' sets for" : "links, DRAM and stages set for"));
    }
    fold_for(static_cast<Cycle>(std::min<double>(wanted, slowest_)));
    return folds_;
  }

 private:
  /// Folds every layer to keep up with `interval`, and counts the multipliers.
  Count fold_for(Cycle interval) {
    Count multipliers = 0;
    for (size_t i = 0; i < folds_.size(); ++i) {
      const bool heavy = network_.layers[i].has_weights();
      const Cycle allowed = (interval - config_.gap()) / (heavy ? 1 : light_stage_speedup);
      const auto enough = std::find_if(candidates_[i].begin(), candidates_[i].end() - 1,
                                       [&](const Candidate& candidate) { return candidate.cycles <= allowed; });
      folds_[i] = {enough->fold.pe, enough->fold.simd, folds_[i].streams_weights};
      if (heavy) multipliers += folds_[i].pe * folds_[i].simd;
    }
    return multipliers;
  }

  const network::Network& network_;
  const Config& config_;
  std::vector<Fold> folds_;
  std::vector<std::vector<Candidate>> candidates_;
  Cycle fastest_, slowest_;
  bool any_chosen_ = false;
};

}  // namespace

void check_folding(const network::Network& network) {
  for (const network::Layer& layer : network.layers) candidates(layer);
}

std::vector<Fold> fold_layers(const network::Network& network, const Config& config, Count weight_room) {
  return Folder(network, config, place_weights(network, config, weight_room)).fold();
}

Cycle dram_cycles(const network::Network& network, const std::vector<Fold>& folds, const Config& config) {
  double bytes = 0;
  for (size_t i = 0; i < folds.size(); ++i) {
    if (folds[i].streams_weights) bytes += weight_bytes(network.layers[i]) * fetches_per_frame(network.layers[i]);
  }
  return static_cast<Cycle>(bytes / (config.dram.bandwidth * config.dram.efficiency));
}

}  // namespace warpline::datapath

#pragma once

#include <filesystem>
#include <vector>

#include "sim/datapath/program.h"

namespace warpline::datapath {

/// Refuses a chosen `pe` or `simd` that does not divide its layer, naming those that do.
void check_folding(const network::Network& network);

/// Keeps up to `weight_room` bytes of weights on the chip. Then gives each layer the fewest multipliers that reach
/// the config's target rate, or else the best rate that its multipliers, links and DRAM and the user's choices allow.
std::vector<Fold> fold_layers(const network::Network& network, const Config& config, Count weight_room);

/// The least time in which DRAM can deliver a frame's weights.
Cycle dram_cycles(const network::Network& network, const std::vector<Fold>& folds, const Config& config);

/// Takes PE, SIMD and input FIFO depths from a folding file of the FINN compiler, whose matrix units are matched to
/// the layers in order. Choices that a layer already has stand.
void import_finn_folding(network::Network& network, const std::filesystem::path& file);

}  // namespace warpline::datapath

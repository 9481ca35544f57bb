#pragma once

#include "sim/network/network.h"

namespace warpline::network {

/// Passes one input through the layers and gives each output, all in the order of their terminals' `dims`.
/// Throws InputError if a layer has no weights.
std::vector<Values> evaluate(const Network& network, const Values& input);

/// `values` at each of `positions`, or `fill` where a position is negative.
Values pick(const Values& values, const Values& positions, double fill = 0);

}  // namespace warpline::network

#pragma once

#include <string>

#include "sim/core/results.h"
#include "sim/datapath/timing.h"

namespace warpline::datapath {

/// The figures of a run, with a list of `stages`, a list of `fifos` and the group `diagram`.
Results summarise(const network::Network& network, const Design& design, const Config& config, const Timing& timing);

/// The traced frames as a value change dump: each stage's activity and frame, and the words in each channel.
std::string waveform(const Design& design, const Config& config, const Timing& timing);

}  // namespace warpline::datapath

#include "sim/memory/link.h"

#include <cmath>

#include "sim/core/parameters.h"

namespace warpline::memory {

void LinkConfig::declare(const Parameters& parameters) {
  parameters.read("bandwidth", bandwidth, Unit::BytesPerCycle, {1e-3, INFINITY}, "Rate in each direction");
  parameters.read("latency", latency, Unit::Cycles, {0, 1e9}, "Delay of a transfer beyond its time on the wire");
}

}  // namespace warpline::memory

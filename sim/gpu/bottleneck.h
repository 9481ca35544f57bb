#pragma once

#include <string>
#include <vector>

#include "sim/gpu/kernel_run.h"

namespace warpline::gpu {

/// How much of one resource's peak a launch used, over its whole time and the whole chip.
struct Utilisation {
  std::string name;
  std::string words;  ///< for a sentence
  double fraction;
};

std::vector<Utilisation> utilisations(const GpuConfig& config, const KernelRun& run);

struct StallName {
  const char* name;
  const char* meaning;  ///< completes "warps wait ..."
};

const StallName& name_of(Stall stall);

/// What held a launch back, in one sentence.
std::string bottleneck(const GpuConfig& config, const KernelRun& run, const Utilisation& busiest,
                       const InstructionCounters& total);

}  // namespace warpline::gpu

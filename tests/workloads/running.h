#pragma once

#include <string>
#include <vector>

#include "sim/gpu/simulated_gpu.h"
#include "sim/workload/kernel_workload.h"

namespace warpline::testing {

/// Runs a workload on a fresh GPU. `assignments` are as for `--set`.
inline Results run_workload(const std::string& name, const std::string& config,
                            const std::vector<std::string>& assignments = {}, const gpu::Options& simulation = {},
                            const workload::RunOptions& options = {}) {
  std::vector<Node> of_config, of_workload;
  for (const std::string& assignment : assignments) {
    (assignment.starts_with("workload.") ? of_workload : of_config).push_back(parse_assignment(assignment));
  }
  const auto device = gpu::make_simulated_gpu(Parameters(Settings::load(config, of_config)), simulation);
  return workload::run(workload::load_kernel_workload(name, of_workload), *device, options);
}

}  // namespace warpline::testing

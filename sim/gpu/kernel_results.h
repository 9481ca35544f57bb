#pragma once

#include <map>

#include "sim/core/results.h"
#include "sim/gpu/kernel_run.h"

namespace warpline::gpu {

/// Turns finished launches into results.
class KernelLog {
 public:
  KernelLog(const GpuConfig& config, bool functional) : config_(config), functional_(functional) {}

  /// `order` is the launch's place among those queued.
  void add(std::int64_t order, const KernelRun& run, const std::string& code);
  /// The launches added since the last call, and their totals.
  Results take();
  /// The launches alone. The profiles of their kernels come with the next `take`, for merge_results to attach.
  Results take_launches();

 private:
  /// A kernel's instructions, summed over its launches and reported with the first.
  struct Profile {
    std::int64_t first_launch;
    std::string symbol;
    std::vector<InstructionCounters> instructions;
  };

  /// How much longer this launch makes the time in which any launch runs.
  Cycle added_cycles(const KernelRun& run);

  const GpuConfig& config_;
  bool functional_;
  std::map<Cycle, Cycle> busy_;  ///< the beginning and end of each stretch in which launches ran
  std::map<std::int64_t, Results> launches_;
  std::map<const PreparedKernel*, Profile> profiles_;
};

}  // namespace warpline::gpu

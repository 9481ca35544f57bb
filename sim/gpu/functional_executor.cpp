#include "isa/functional.h"
#include "sim/gpu/executor.h"

namespace warpline::gpu {
namespace {

class FunctionalExecutor final : public Executor {
 public:
  FunctionalExecutor(const GpuConfig& config, Streams& streams) : config_(config), streams_(streams) {}

  void launch(KernelRun& run) override {
    const auto run_others = [this] {
      if (streams_.next_cycle() == never) return false;
      streams_.advance();
      return true;
    };
    const isa::FunctionalCounts counts =
        isa::run_functional(*run.grid, run.occupancy.blocks * config_.sm.count, run_others);
    run.sm.warp_instructions = static_cast<std::int64_t>(counts.warp_instructions);
    run.sm.thread_instructions = static_cast<std::int64_t>(counts.thread_instructions);
    const int dispatchers = config_.sm.count * config_.sm.dispatchers.count;
    run.end = run.begin + config_.launch.overhead + ceil_div(run.sm.warp_instructions, dispatchers);
    run.finished();
  }

  void run_until(Marker marker) override {
    while (streams_.reached_at(marker) == never) streams_.advance();
  }

 private:
  const GpuConfig& config_;
  Streams& streams_;
};

}  // namespace

std::unique_ptr<Executor> make_functional_executor(const GpuConfig& config, Streams& streams) {
  return std::make_unique<FunctionalExecutor>(config, streams);
}

}  // namespace warpline::gpu

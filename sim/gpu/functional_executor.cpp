#include <list>
#include <utility>

#include "isa/functional.h"
#include "isa/progress.h"
#include "sim/gpu/executor.h"

namespace warpline::gpu {
namespace {

class FunctionalExecutor final : public Executor {
 public:
  FunctionalExecutor(const GpuConfig& config, Streams& streams) : config_(config), streams_(streams) {}

  void launch(KernelRun& run) override {
    Unfinished kernel{&run, isa::prepare_functional(*run.grid, run.occupancy.blocks * config_.sm.count)};
    try {
      finish(kernel);
    } catch (const isa::Stuck&) {
      stuck_.push_back(std::move(kernel));
      moved_ = true;
    }
  }

  void run_until(Marker marker) override {
    while (streams_.reached_at(marker) == never) {
      if (streams_.next_cycle() != never) {
        streams_.advance();
      } else {
        resume_one();
      }
    }
  }

  Cycle now() const override { return 0; }

 private:
  struct Unfinished {
    KernelRun* run;
    std::function<isa::FunctionalCounts()> compute;
  };

  void finish(const Unfinished& kernel) {
    const isa::FunctionalCounts counts = kernel.compute();
    KernelRun& run = *kernel.run;
    run.sm.warp_instructions = static_cast<std::int64_t>(counts.warp_instructions);
    run.sm.thread_instructions = static_cast<std::int64_t>(counts.thread_instructions);
    const int dispatchers = config_.sm.count * config_.sm.dispatchers.count;
    run.end = run.begin + config_.launch.overhead + ceil_div(run.sm.warp_instructions, dispatchers);
    run.finished();
  }

  /// Takes the first stuck kernel that can move as far as it will go. Throws Stuck if there is none.
  void resume_one() {
    std::string reasons;
    for (auto kernel = stuck_.begin(); kernel != stuck_.end(); ++kernel) {
      try {
        finish(*kernel);
        stuck_.erase(kernel);
      } catch (const isa::Stuck& stuck) {
        reasons += (reasons.empty() ? "" : "\n") + std::string(stuck.what());
        if (stuck.again) continue;
      }
      moved_ = true;
      return;
    }
    throw isa::Stuck(reasons, !std::exchange(moved_, false));
  }

  const GpuConfig& config_;
  Streams& streams_;
  std::list<Unfinished> stuck_;
  bool moved_ = false;
};

}  // namespace

std::unique_ptr<Executor> make_functional_executor(const GpuConfig& config, Streams& streams) {
  return std::make_unique<FunctionalExecutor>(config, streams);
}

}  // namespace warpline::gpu

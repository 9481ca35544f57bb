#pragma once

#include "sim/gpu/chip/ports.h"
#include "sim/gpu/chip/windowed_module.h"

namespace warpline::gpu {

class SmModule final : public WindowedModule, public SmPort {
 public:
  SmModule(const sc_core::sc_module_name& name, const GpuConfig& config, Cycle window, int index, RunAhead& run_ahead)
      : WindowedModule(name, window), index_(index), sm_(config, index, make_dispatchers(config.sm), run_ahead) {}

  sc_core::sc_port<RequestPort> memory{"memory"};
  sc_core::sc_port<BlockPort> scheduler{"scheduler"};

  Sm& model() { return sm_; }

  void start_block(const BlockEvent& start) override {
    sm_.assign(start);
    wake_for(start.cycle);
  }

  void reply(std::uint32_t request, Cycle arrival) override {
    sm_.outstanding().expect(request, arrival);
    wake_for(arrival);
  }

 private:
  std::vector<Dispatcher*> make_dispatchers(const SmConfig& config) {
    std::vector<Dispatcher*> models;
    dispatchers_.init(config.dispatchers.count, [&](const char* name, size_t) {
      auto* dispatcher = new Component<Dispatcher>(name, config);
      models.push_back(&dispatcher->model);
      return dispatcher;
    });
    return models;
  }

  Cycle advance(Cycle until) override {
    const Cycle next = sm_.advance(until);
    std::vector<Request>& requests = sm_.outstanding().outbox();
    if (!requests.empty() || !sm_.ordered_accesses().empty()) memory->post(index_, requests, sm_.ordered_accesses());
    for (const BlockEvent& finish : sm_.finished_blocks()) scheduler->block_finished(finish);
    sm_.finished_blocks().clear();
    return next;
  }

  int index_;
  sc_core::sc_vector<Component<Dispatcher>> dispatchers_{"dispatcher"};
  Sm sm_;
};

}  // namespace warpline::gpu

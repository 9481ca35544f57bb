#pragma once

#include <memory>
#include <systemc>

#include "sim/gpu/memory/request.h"

namespace warpline::gpu {

/// A stage of the memory system. As in loosely timed TLM, one call takes a request all the way down and back, each
/// stage booking its own resources and adding its delay.
struct MemoryPort : virtual sc_core::sc_interface {
  /// Gives the cycle at which the reply is back with the caller.
  virtual Cycle serve(const Request& request, Cycle arrival) = 0;
  /// Warns of a request that will soon be served, so that the host can fetch the state that it needs.
  virtual void anticipate(const Request& /*request*/) {}
};

/// All that lies beyond the SMs.
class MemorySystem : public sc_core::sc_module {
 public:
  virtual MemoryPort& entrance() = 0;
  virtual void empty_caches() {}

 protected:
  using sc_module::sc_module;
};

std::unique_ptr<MemorySystem> make_memory_system(const char* name, const GpuConfig& config);

}  // namespace warpline::gpu

#pragma once

#include <vector>

#include "sim/gpu/memory/l2_slice.h"
#include "sim/memory/link.h"

namespace warpline::gpu {

/// The crossbar between the SMs and the slices of their own L2 partition. Each SM and each cluster of SMs has a port in
/// each direction, which moves sectors.
class Interconnect final : public sc_core::sc_module, public MemoryPort {
 public:
  Interconnect(const sc_core::sc_module_name& name, const GpuConfig& config);

  sc_core::sc_port<SlicePort, 0> slices{"slices"};

  Cycle serve(const Request& request, Cycle arrival) override;

 private:
  struct Cluster {
    memory::Calendar requests, replies;
  };
  struct SmPorts {
    memory::Server requests;
    Cluster* cluster;
    std::uint32_t partition;
    memory::Calendar replies;
  };

  Cycle latency_;
  std::uint32_t lines_per_slice_, partitions_, slices_;
  std::vector<Cluster> clusters_;
  std::vector<SmPorts> sms_;
};

}  // namespace warpline::gpu

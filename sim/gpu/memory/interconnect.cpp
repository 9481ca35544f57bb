#include "sim/gpu/memory/interconnect.h"

namespace warpline::gpu {

Interconnect::Interconnect(const sc_core::sc_module_name& name, const GpuConfig& config)
    : sc_module(name),
      latency_(config.interconnect.latency),
      lines_per_slice_(config.l2.interleave_bytes / line_bytes),
      partitions_(config.l2.partitions),
      slices_(config.l2.slices) {
  const InterconnectConfig& ports = config.interconnect;
  clusters_.assign(ports.clusters, {memory::Calendar(ports.cluster_request_bandwidth / sector_bytes),
                                    memory::Calendar(ports.cluster_reply_bandwidth / sector_bytes)});
  sms_.reserve(config.sm.count);
  for (int sm = 0; sm < config.sm.count; ++sm) {
    const std::uint32_t cluster = sm % ports.clusters;
    sms_.push_back({memory::Server(ports.request_bandwidth / sector_bytes), &clusters_[cluster], cluster % partitions_,
                    memory::Calendar(ports.reply_bandwidth / sector_bytes)});
  }
}

Cycle Interconnect::serve(const Request& request, Cycle arrival) {
  SmPorts& sm = sms_[request.sm];
  const int sectors = sector_count(request.access.sectors);
  const int flits = request.kind == AccessKind::Read ? 1 : sectors;
  request.counters->request_flits += flits;
  Cycle cycle = sm.cluster->requests.book(sm.requests.start(arrival, flits), flits);

  // Slice s is in partition s mod partitions, and its twins in the other partitions are its neighbours.
  const std::uint32_t line = request.access.line;
  const memory::Place place = memory::interleave(line / lines_per_slice_, slices_);
  const SliceAddress address{.home = place.target, .index = place.index * lines_per_slice_ + line % lines_per_slice_};
  const std::uint32_t near = address.home - address.home % partitions_ + sm.partition;
  cycle = slices[static_cast<int>(near)]->serve(request, address, cycle + latency_);

  if (request.returns_data) {
    request.counters->reply_sectors += sectors;
    cycle = sm.replies.book(sm.cluster->replies.book(cycle, sectors), sectors);
  }
  return cycle + latency_;
}

}  // namespace warpline::gpu

#include "sim/gpu/memory/interconnect.h"

namespace warpline::gpu {

Interconnect::Interconnect(const sc_core::sc_module_name& name, const GpuConfig& config)
    : sc_module(name),
      latency_(config.interconnect.latency),
      l2_latency_(config.l2.latency),
      max_merged_(config.interconnect.max_merged),
      lines_per_slice_(config.l2.interleave_bytes / line_bytes),
      partitions_(config.l2.partitions),
      slices_(config.l2.slices),
      slice_inputs_(config.l2.slices, memory::Calendar(config.l2.requests_per_cycle)) {
  const InterconnectConfig& ports = config.interconnect;
  clusters_.assign(ports.clusters, {memory::Calendar(ports.cluster_request_bandwidth / sector_bytes),
                                    memory::Calendar(ports.cluster_reply_bandwidth / sector_bytes)});
  sms_.reserve(config.sm.count);
  for (int sm = 0; sm < config.sm.count; ++sm) {
    const std::uint32_t cluster = sm % ports.clusters;
    sms_.push_back({memory::Server(ports.request_bandwidth / sector_bytes), &clusters_[cluster], cluster % partitions_,
                    std::vector<BufferedWrite>(ports.write_buffer), 0,
                    memory::Calendar(ports.reply_bandwidth / sector_bytes)});
  }
}

Interconnect::Route Interconnect::route(const Request& request) const {
  const std::uint32_t line = request.access.line;
  const memory::Place place = memory::interleave(line / lines_per_slice_, slices_);
  // Slice s is in partition s mod partitions, and its twins in the other partitions are its neighbours.
  return {{.home = place.target, .index = place.index * lines_per_slice_ + line % lines_per_slice_},
          place.target - place.target % partitions_ + sms_[request.sm].partition};
}

void Interconnect::anticipate(const Request& request) {
  const auto [address, near] = route(request);
  prefetch(&sms_[request.sm].cluster->recent_read(request.access.line));
  slices[static_cast<int>(address.home)]->anticipate(address);
  if (near != address.home && request.kind == AccessKind::Read) slices[static_cast<int>(near)]->anticipate(address);
}

Cycle Interconnect::serve(const Request& request, Cycle arrival) {
  SmPorts& sm = sms_[request.sm];
  if (request.kind != AccessKind::Write || sm.writes.empty()) return cross(request, sm, arrival);

  const auto& [line, sectors, partial, passes, repeats] = request.access;
  const Cycle unloaded = arrival + 2 * latency_ + l2_latency_;
  for (const BufferedWrite& earlier : sm.writes) {
    // One that is acknowledged no sooner than this could be has not yet got through the queues.
    if (earlier.line == line && (sectors & ~earlier.sectors) == 0 && earlier.acknowledged >= unloaded)
      return earlier.acknowledged;
  }
  BufferedWrite& entry = sm.writes[sm.oldest_write++ % sm.writes.size()];
  entry = {line, sectors, cross(request, sm, arrival)};
  return entry.acknowledged;
}

Cycle Interconnect::cross(const Request& request, SmPorts& sm, Cycle arrival) {
  const LineAccess& access = request.access;
  int flits = 1;
  if (request.kind == AccessKind::Write) flits = sector_count(access.sectors) + (access.partial != 0);
  if (request.kind == AccessKind::Atomic) flits = access.passes + (access.passes > 1);
  request.counters->request_flits += flits;
  Cycle cycle =
      visit_l2(request, sm, flits, sm.cluster->requests.book(request.sent, sm.requests.start(arrival, flits), flits));
  if (request.returns_data) cycle = sm.replies.book(request.sent, cycle, sector_count(access.sectors));
  return cycle + latency_;
}

Cycle Interconnect::visit_l2(const Request& request, const SmPorts& sm, int flits, Cycle cycle) {
  const auto& [line, sectors, partial, passes, repeats] = request.access;
  cycle += latency_;
  SharedRead& recent = sm.cluster->recent_read(line);
  const bool may_merge = request.kind == AccessKind::Read && max_merged_ > 1;
  if (may_merge && recent.line == line && (sectors & ~recent.sectors) == 0 && cycle < recent.answered &&
      recent.readers < max_merged_) {
    ++recent.readers;
    return std::max(recent.delivered, cycle + l2_latency_);
  }

  const auto [address, near] = route(request);
  const Cycle answered =
      slices[static_cast<int>(near)]->serve(request, address, slice_inputs_[near].book(request.sent, cycle, flits));
  if (!request.returns_data) return answered;

  request.counters->reply_sectors += sector_count(sectors);
  const Cycle delivered = sm.cluster->replies.book(request.sent, answered, sector_count(sectors));
  if (may_merge) recent = {line, sectors, 1, answered, delivered};
  return delivered;
}

}  // namespace warpline::gpu

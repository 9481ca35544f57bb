#include "sim/gpu/memory/l2_slice.h"

#include <cmath>

namespace warpline::gpu {
namespace {

/// All the sectors of each aligned group of `bytes` that holds one of `sectors`.
SectorMask widened(SectorMask sectors, int bytes) {
  if (bytes == line_bytes) return 0xf;
  return bytes == sector_bytes ? sectors : sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1;
}

}  // namespace

L2Slice::L2Slice(const sc_core::sc_module_name& name, const L2Config& config, std::uint32_t index)
    : sc_module(name),
      config_(config),
      index_(index),
      tags_(config.size / config.slices / line_bytes, config.ways),
      port_(config.slice_bandwidth / sector_bytes),
      atomic_unit_(config.atomics_per_cycle) {}

Cycle L2Slice::serve(const Request& request, SliceAddress address, Cycle arrival) {
  const SectorMask sectors = request.access.sectors;
  MemoryCounters& counters = *request.counters;
  const Cycle now = port_.book(arrival, sector_count(sectors));
  counters.l2_sectors += sector_count(sectors);
  if (request.kind != AccessKind::Read && address.home != index_) {
    counters.l2_hits += sector_count(sectors);
    return far->serve(request, address, now) + config_.latency;
  }

  const auto write_back = [&](const Line& line) {
    if (line.dirty != 0) dram->move(line.number(), line.dirty, memory::Direction::Write, now, counters);
  };
  Line uncached{.tag = request.access.line + 1};
  Line& line = tags_.has_capacity() ? tags_.touch(request.access.line, address.index, write_back) : uncached;
  counters.l2_hits += sector_count(request.kind == AccessKind::Write ? sectors : sectors & line.present);
  const Cycle done = request.kind == AccessKind::Read ? fetch(line, sectors, request, address, now)
                                                      : modify(line, request, address, now);
  // Without a cache to absorb it, a write is only acknowledged once the DRAM has taken it.
  if (uncached.dirty == 0) return done + config_.latency;
  return dram->move(uncached.number(), uncached.dirty, memory::Direction::Write, done, counters) + config_.latency;
}

Cycle L2Slice::fetch(Line& line, SectorMask sectors, const Request& request, SliceAddress address, Cycle now) {
  if (line.fill <= now) line.arriving = 0;
  Cycle ready = (sectors & line.arriving) != 0 ? line.fill : now;
  if ((sectors & ~line.present) == 0) return ready;

  Request miss = request;
  miss.access.sectors = widened(sectors & ~line.present, config_.fetch_bytes) & ~line.present;
  const Cycle filled = address.home == index_ ? dram->move(line.number(), miss.access.sectors, memory::Direction::Read,
                                                           now, *request.counters)
                                              : far->serve(miss, address, now);
  line.present |= miss.access.sectors;
  line.arriving |= miss.access.sectors;
  line.fill = std::max(line.fill, filled);
  return std::max(ready, filled);
}

Cycle L2Slice::modify(Line& line, const Request& request, SliceAddress address, Cycle now) {
  const LineAccess& access = request.access;
  line.dirty |= access.sectors;
  if (request.kind == AccessKind::Write) {
    // The rest of a partly written sector is read in the background.
    line.present |= access.sectors & ~access.partial;
    if (access.partial != 0 && tags_.has_capacity()) fetch(line, access.partial, request, address, now);
    return now;
  }
  const double in_turn =
      request.floating_point ? access.repeats * config_.float_atomic_latency * config_.atomics_per_cycle : 0;
  const int passes = std::max<int>(access.passes, std::lround(in_turn));
  request.counters->atomic_passes += passes;
  return atomic_unit_.book(fetch(line, access.sectors, request, address, now), passes);
}

PartitionLink::PartitionLink(const sc_core::sc_module_name& name, const GpuConfig& config)
    : sc_module(name),
      config_(config),
      into_partition_(config.l2.partitions, memory::Calendar(config.l2.far_bandwidth / sector_bytes)) {}

Cycle PartitionLink::serve(const Request& request, SliceAddress address, Cycle arrival) {
  const L2Config& l2 = config_.l2;
  const auto carry = [&](std::uint32_t partition, Cycle cycle) {
    request.counters->far_sectors += sector_count(request.access.sectors);
    return into_partition_[partition % l2.partitions].book(cycle, sector_count(request.access.sectors));
  };
  if (request.kind != AccessKind::Read) arrival = carry(address.home, arrival);
  // The far latency covers the home slice's own, which that slice adds.
  Cycle done =
      slices[static_cast<int>(address.home)]->serve(request, address, arrival + l2.far_latency / 2) - l2.latency;
  if (request.returns_data) done = carry(request.sm % config_.interconnect.clusters, done);
  return done + l2.far_latency - l2.far_latency / 2;
}

}  // namespace warpline::gpu

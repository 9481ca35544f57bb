#include "isa/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

#include "isa/fault.h"
#include "sim/core/cycle.h"

namespace warpline::isa {
namespace {

constexpr std::uint64_t granule = 512, large_page = std::uint64_t{2} << 20, largest_allocation = std::uint64_t{1} << 44;

std::uint64_t alignment_for(std::uint64_t bytes) { return bytes > large_page / 2 ? large_page : granule; }
std::uint64_t footprint(std::uint64_t bytes) { return round_up(std::max<std::uint64_t>(bytes, 1), granule); }

void unmap(const Allocation& allocation) {
  if (!allocation.pinned) munmap(allocation.host, footprint(allocation.size));
}

}  // namespace

std::optional<std::uint64_t> RangeAllocator::take(std::uint64_t size, std::uint64_t alignment) {
  for (const auto& range : free_) {
    const auto [first, end] = range;
    const std::uint64_t start = round_up(first, alignment);
    if (start > end || size > end - start) continue;
    free_.erase(first);
    if (first < start) free_[first] = start;
    if (start + size < end) free_[start + size] = end;
    taken_[start] = start + size;
    return start;
  }
  return std::nullopt;
}

bool RangeAllocator::give_back(std::uint64_t start) {
  auto range = taken_.extract(start);
  if (!range) return false;
  if (const auto after = free_.extract(range.mapped())) range.mapped() = after.mapped();
  const auto place = free_.insert(std::move(range)).position;
  if (place != free_.begin() && std::prev(place)->second == start) {
    std::prev(place)->second = place->second;
    free_.erase(place);
  }
  return true;
}

GlobalMemory::~GlobalMemory() {
  for (const auto& entry : allocations_) unmap(entry.second);
}

const Allocation& GlobalMemory::allocate(std::uint64_t bytes, bool host_visible) {
  if (bytes > largest_allocation) throw std::bad_alloc();
  void* host =
      mmap(nullptr, footprint(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (host == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= 2 * large_page) madvise(host, bytes, MADV_HUGEPAGE);  // Fewer page faults and TLB misses.
  auto address = reinterpret_cast<std::uint64_t>(host);
  if (!host_visible) {
    // Addresses have gaps and are never used again, so that overruns and stale pointers fault.
    constexpr std::uint64_t gap = 64 << 10;
    address = round_up(next_address_, alignment_for(bytes));
    next_address_ = address + footprint(bytes) + gap;
    device_bytes_ += footprint(bytes);
  }
  return add({.address = address, .size = bytes, .host = static_cast<std::byte*>(host), .host_visible = host_visible});
}

const Allocation& GlobalMemory::pin(std::span<std::byte> bytes) {
  const auto address = reinterpret_cast<std::uint64_t>(bytes.data());
  const auto above = allocations_.lower_bound(address);
  if (find(address) != nullptr || (above != allocations_.end() && above->first <= address + bytes.size() - 1)) {
    throw Fault(Fault::Kind::IllegalAddress, fmt::format("the memory at {:#x} is already mapped", address));
  }
  return add({.address = address, .size = bytes.size(), .host = bytes.data(), .host_visible = true, .pinned = true});
}

const Allocation& GlobalMemory::add(Allocation allocation) {
  const std::uint64_t skew = allocation.address % granule;
  const auto physical = physical_.take(footprint(skew + allocation.size), alignment_for(allocation.size));
  if (!physical) {
    unmap(allocation);
    throw std::bad_alloc();
  }
  allocation.physical = *physical + skew;
  if (released_.empty()) return allocations_[allocation.address] = allocation;
  Allocations::node_type node = std::move(released_.back());
  released_.pop_back();
  node.key() = allocation.address;
  node.mapped() = allocation;
  return allocations_.insert(std::move(node)).position->second;
}

bool GlobalMemory::release(std::uint64_t address) {
  Allocations::node_type node = allocations_.extract(address);
  if (!node) return false;
  const Allocation allocation = std::exchange(node.mapped(), nothing);
  released_.push_back(std::move(node));
  unmap(allocation);
  physical_.give_back(allocation.physical / granule * granule);
  if (!allocation.host_visible) device_bytes_ -= footprint(allocation.size);
  return true;
}

const Allocation* GlobalMemory::find(std::uint64_t address) const {
  const auto above = allocations_.upper_bound(address);
  if (above == allocations_.begin()) return nullptr;
  const Allocation& allocation = std::prev(above)->second;
  return address == allocation.address || allocation.holds(address, 1) ? &allocation : nullptr;
}

const Allocation* GlobalMemory::nearest(std::uint64_t address) const {
  const auto above = allocations_.upper_bound(address);
  if (above == allocations_.begin()) return allocations_.empty() ? nullptr : &above->second;
  const Allocation& below = std::prev(above)->second;
  const std::uint64_t past = address - std::min(address, below.address + below.size);
  return above == allocations_.end() || past <= above->first - address ? &below : &above->second;
}

std::span<std::byte> GlobalMemory::bytes(std::uint64_t address, std::uint64_t size) const {
  if (size == 0) return {};
  const Allocation* allocation = find(address);
  if (allocation == nullptr || !allocation->holds(address, size)) {
    throw Fault(Fault::Kind::IllegalAddress,
                fmt::format("the {} bytes at {:#x} do not lie within one allocation", size, address));
  }
  return {allocation->host + (address - allocation->address), size};
}

void GlobalMemory::reserve_heap(std::uint64_t bytes) {
  if (!heap_) heap_.emplace(allocate(bytes).address, bytes);
}

std::uint64_t GlobalMemory::heap_allocate(std::uint64_t bytes) {
  constexpr std::uint64_t alignment = 16;
  const std::scoped_lock lock(heap_mutex_);
  if (!heap_ || bytes > largest_allocation) return 0;
  return heap_->take(round_up(std::max<std::uint64_t>(bytes, 1), alignment), alignment).value_or(0);
}

bool GlobalMemory::heap_free(std::uint64_t address) {
  const std::scoped_lock lock(heap_mutex_);
  return heap_ && heap_->give_back(address);
}

OwnedMemory::~OwnedMemory() {
  for (const std::uint64_t address : addresses_) memory_.release(address);
}

const Allocation& OwnedMemory::allocate(std::uint64_t bytes, bool host_visible) {
  const Allocation& allocation = memory_.allocate(bytes, host_visible);
  addresses_.push_back(allocation.address);
  return allocation;
}

}  // namespace warpline::isa

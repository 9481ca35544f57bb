#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace warpline::isa {

struct Allocation {
  std::uint64_t address = 0;  ///< as kernels see it; the host pointer itself if `host_visible`
  std::uint64_t size = 0;
  std::byte* host = nullptr;
  std::uint64_t physical = 0;  ///< as caches and DRAM see it; the same in every run
  bool host_visible = false;
  bool pinned = false;  ///< the bytes belong to the caller

  bool holds(std::uint64_t first, std::uint64_t bytes) const {
    return first - address < size && bytes <= size - (first - address);
  }
};

/// Hands out ranges of numbers, lowest first.
class RangeAllocator {
 public:
  RangeAllocator(std::uint64_t first, std::uint64_t size) : free_{{first, first + size}} {}

  std::optional<std::uint64_t> take(std::uint64_t size, std::uint64_t alignment);
  /// False if no range that was taken starts there.
  bool give_back(std::uint64_t start);

 private:
  std::map<std::uint64_t, std::uint64_t> free_, taken_;  ///< start to end
};

/// A GPU's address space. Nothing may be allocated or released while another thread steps a warp.
class GlobalMemory {
 public:
  GlobalMemory() = default;
  GlobalMemory(const GlobalMemory&) = delete;
  GlobalMemory& operator=(const GlobalMemory&) = delete;
  ~GlobalMemory();

  /// Zeroed bytes that cost nothing until they are touched. Throws std::bad_alloc if the host cannot map them.
  const Allocation& allocate(std::uint64_t bytes, bool host_visible = false);
  /// Lets kernels reach the caller's memory at its own address. It may not overlap an allocation.
  const Allocation& pin(std::span<std::byte> bytes);
  /// False if no allocation starts at `address`.
  bool release(std::uint64_t address);

  /// The allocation that holds `address`, or null.
  const Allocation* find(std::uint64_t address) const;
  /// The allocation that is closest to `address`, for messages; null if there are none.
  const Allocation* nearest(std::uint64_t address) const;
  /// The host's view of a range within one allocation. Throws a Fault otherwise.
  std::span<std::byte> bytes(std::uint64_t address, std::uint64_t size) const;

  /// Of all that has been allocated and not released, host-visible memory apart.
  std::uint64_t device_bytes() const { return device_bytes_; }

  /// Sets aside the memory for kernels' own malloc, unless that has been done.
  void reserve_heap(std::uint64_t bytes);
  /// Zero if the heap is full.
  std::uint64_t heap_allocate(std::uint64_t bytes);
  bool heap_free(std::uint64_t address);

  /// Holds no address.
  static constexpr Allocation nothing{};

 private:
  using Allocations = std::map<std::uint64_t, Allocation>;

  const Allocation& add(Allocation allocation);

  Allocations allocations_;  ///< by address
  /// Released entries, emptied and kept for reuse: a running warp may still point at one.
  std::vector<Allocations::node_type> released_;
  RangeAllocator physical_{0, std::uint64_t{1} << 46};
  std::uint64_t next_address_ = std::uint64_t{1} << 40;
  std::optional<RangeAllocator> heap_;
  std::mutex heap_mutex_;
  std::uint64_t device_bytes_ = 0;
};

/// Allocations that are released with their owner.
class OwnedMemory {
 public:
  explicit OwnedMemory(GlobalMemory& memory) : memory_(memory) {}
  OwnedMemory(const OwnedMemory&) = delete;
  OwnedMemory& operator=(const OwnedMemory&) = delete;
  ~OwnedMemory();

  const Allocation& allocate(std::uint64_t bytes, bool host_visible = false);

 private:
  GlobalMemory& memory_;
  std::vector<std::uint64_t> addresses_;
};

}  // namespace warpline::isa

// Allocating memory of each kind, and asking about it.

#include <algorithm>

#include "sim/core/cycle.h"
#include "sim/cudart/api/geometry.h"
#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

/// cudaPointerAttributes.
struct PointerAttributes {
  enum Type { Unregistered, Host, Device, Managed };

  Type type;
  int device;
  const void *device_pointer, *host_pointer;
};

namespace {

using Owner = Context::Allocation::Owner;

constexpr size_t pitch_alignment = 512;

void allocate(void** pointer, size_t bytes, MemoryKind kind, unsigned flags = 0) {
  Context& state = context();
  at(pointer) = nullptr;
  if (bytes == 0) return;
  std::optional<DeviceAddress> address = state.device->allocate(bytes, kind);
  if (!address && !state.freed_in_stream.empty()) {
    state.streams.synchronize();
    address = state.device->allocate(bytes, kind);
  }
  require(address.has_value(), Error::MemoryAllocation);
  state.allocations[*address] = {kind == MemoryKind::Pinned ? Owner::Host : Owner::Device, flags};
  *pointer = reinterpret_cast<void*>(*address);
  if (kind != MemoryKind::Device) Runtime::instance().expect_polling();
}

void disown(const void* pointer, Owner owner, Error otherwise = Error::InvalidValue) {
  const auto found = context().allocations.find(address_of(pointer));
  require(found != context().allocations.end() && found->second.owner == owner, otherwise);
  context().allocations.erase(found);
}

void release(const void* pointer, Owner owner, Error otherwise = Error::InvalidValue) {
  disown(pointer, owner, otherwise);
  context().streams.synchronize();
  context().device->release(address_of(pointer));
}

DeviceRange range_of(const void* pointer, MemoryKind kind) {
  const std::optional<DeviceRange> range = context().device->find(address_of(pointer));
  require(range && range->kind == kind);
  return *range;
}

/// The release threshold has 64 bits, and the switches before it are ints.
std::span<std::byte> pool_setting(MemoryPool pool, unsigned which) {
  constexpr unsigned release_threshold = 4, last_count = 8;
  require(which > 0 && which <= last_count);
  if (which > release_threshold) unsupported("a memory pool's count of bytes used or reserved");
  return std::as_writable_bytes(std::span(&context().pools[pool][which], 1))
      .first(which == release_threshold ? sizeof(std::uint64_t) : sizeof(int));
}

}  // namespace

CUDA_API(cudaMalloc, void** pointer, size_t bytes) { allocate(pointer, bytes, MemoryKind::Device); }

CUDA_API(cudaMallocPitch, void** pointer, size_t* pitch, size_t width, size_t height) {
  size_t bytes = 0;
  require(width <= INT32_MAX);
  at(pitch) = round_up(width, pitch_alignment);
  require(!__builtin_mul_overflow(*pitch, height, &bytes), Error::MemoryAllocation);
  cudaMalloc(pointer, bytes);
}

CUDA_API(cudaMalloc3D, PitchedPointer* pointer, Extent extent) {
  void* base = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&base, &pitch, extent.width, extent.height * extent.depth);
  at(pointer) = {base, pitch, extent.width, extent.height};
}

CUDA_API(cudaMallocManaged, void** pointer, size_t bytes, unsigned flags) {
  require(flags == 1 || flags == 2);  // attached to all streams, or to the host
  allocate(pointer, bytes, MemoryKind::Managed);
}

CUDA_API(cudaFree, void* pointer) {
  context();  // cudaFree(0) is the usual way to start the GPU
  if (pointer) release(pointer, Owner::Device);
}

CUDA_API(cudaHostAlloc, void** pointer, size_t bytes, unsigned flags) {
  require(flags < 8);
  allocate(pointer, bytes, MemoryKind::Pinned, flags);
}

CUDA_API(cudaMallocHost, void** pointer, size_t bytes) { cudaHostAlloc(pointer, bytes, 0); }

CUDA_API(cudaFreeHost, void* pointer) {
  if (pointer) release(pointer, Owner::Host);
}

CUDA_API(cudaHostRegister, std::byte* pointer, size_t bytes, unsigned flags) {
  Context& state = context();
  const DeviceAddress start = address_of(pointer);
  require(pointer && bytes > 0 && flags < 16);
  const std::optional<DeviceRange> around = state.device->find(start);
  const auto next = state.allocations.lower_bound(around ? around->address : start);
  const bool overlaps = next != state.allocations.end() && next->first < start + bytes;
  require(!overlaps || next->second.owner != Owner::Registered, Error::HostMemoryAlreadyRegistered);
  require(!overlaps && !around);
  state.allocations[state.device->pin({pointer, bytes})] = {Owner::Registered, flags};
  Runtime::instance().expect_polling();
}

CUDA_API(cudaHostUnregister, void* pointer) { release(pointer, Owner::Registered, Error::HostMemoryNotRegistered); }

CUDA_API(cudaHostGetDevicePointer, void** device_pointer, void* pointer, unsigned flags) {
  require(flags == 0);
  range_of(pointer, MemoryKind::Pinned);
  at(device_pointer) = pointer;
}

CUDA_API(cudaHostGetFlags, unsigned* flags, void* pointer) {
  constexpr unsigned mapped = 2;
  at(flags) = context().allocations.at(range_of(pointer, MemoryKind::Pinned).address).flags | mapped;
}

CUDA_API(cudaPointerGetAttributes, PointerAttributes* attributes, const void* pointer) {
  const std::optional<DeviceRange> range = context().device->find(address_of(pointer));
  using enum PointerAttributes::Type;
  if (!range) {
    at(attributes) = {Unregistered, -2, nullptr, pointer};
  } else if (range->kind == MemoryKind::Device) {
    at(attributes) = {Device, 0, pointer, nullptr};
  } else {
    at(attributes) = {range->kind == MemoryKind::Pinned ? Host : Managed, 0, pointer, pointer};
  }
}

CUDA_API(cudaMemGetInfo, size_t* free, size_t* total) {
  if (free) *free = context().device->free_bytes();
  if (total) *total = properties().memory_bytes;
}

CUDA_API(cudaGetSymbolAddress, DeviceAddress* address, const void* symbol) {
  at(address) = Runtime::instance().registry.variable(symbol, *context().device).address;
}

CUDA_API(cudaGetSymbolSize, size_t* bytes, const void* symbol) {
  at(bytes) = Runtime::instance().registry.variable(symbol, *context().device).bytes;
}

// Managed memory always counts as being on the GPU, so these are hints, and their further arguments do not matter.

CUDA_STREAM_API(cudaMemPrefetchAsync, const void* pointer, size_t bytes) {
  const DeviceRange range = range_of(pointer, MemoryKind::Managed);
  require(bytes <= range.address + range.bytes - address_of(pointer));
}
CUDA_EXPORT(cudaMemPrefetchAsync_v2, cudaMemPrefetchAsync, false)
CUDA_EXPORT(cudaMemPrefetchAsync_v2_ptsz, cudaMemPrefetchAsync, true)
CUDA_EXPORT(cudaMemAdvise, cudaMemPrefetchAsync, false)
CUDA_EXPORT(cudaMemAdvise_v2, cudaMemPrefetchAsync, false)

CUDA_STREAM_API(cudaStreamAttachMemAsync, Stream stream, void* pointer, size_t bytes) {
  context().streams.resolve(stream);
  cudaMemPrefetchAsync(pointer, bytes);
}

// Stream-ordered allocation. A pool holds nothing back, so its settings are hints.

CUDA_STREAM_API(cudaMallocAsync, void** pointer, size_t bytes, Stream stream) {
  context().streams.resolve(stream);
  cudaMalloc(pointer, bytes);
}

CUDA_STREAM_API(cudaMallocFromPoolAsync, void** pointer, size_t bytes, MemoryPool pool, Stream stream) {
  context().pools[pool];
  cudaMallocAsync(pointer, bytes, stream);
}

CUDA_STREAM_API(cudaFreeAsync, void* pointer, Stream stream) {
  if (!pointer) return;
  const bool captured = context().streams.mark(stream).capture.graph != nullptr;
  disown(pointer, Owner::Device);
  // A graph uses the same address at every launch, so its memory stays.
  if (!captured) context().freed_in_stream.push_back(address_of(pointer));
}

CUDA_API(cudaMemPoolCreate, MemoryPool* pool, const void* /*properties*/) {
  at(pool) = context().pools.add({0, 1, 1, 1});
}

CUDA_API(cudaMemPoolDestroy, MemoryPool pool) {
  require(pool != context().default_pool);
  context().pools.remove(pool);
  if (context().current_pool == pool) context().current_pool.reset();
}

CUDA_API(cudaDeviceGetDefaultMemPool, MemoryPool* pool, int device) {
  check_device(device);
  std::optional<MemoryPool>& standard = context().default_pool;
  if (!standard) cudaMemPoolCreate(&standard.emplace(), nullptr);
  at(pool) = *standard;
}

CUDA_API(cudaDeviceGetMemPool, MemoryPool* pool, int device) {
  cudaDeviceGetDefaultMemPool(pool, device);
  *pool = context().current_pool.value_or(*pool);
}

CUDA_API(cudaDeviceSetMemPool, int device, MemoryPool pool) {
  check_device(device);
  context().pools[pool];
  context().current_pool = pool;
}

CUDA_API(cudaMemPoolTrimTo, MemoryPool pool, size_t /*bytes*/) { context().pools[pool]; }

CUDA_API(cudaMemPoolSetAttribute, MemoryPool pool, unsigned which, const std::byte* value) {
  const std::span<std::byte> setting = pool_setting(pool, which);
  std::copy_n(&at(value), setting.size(), setting.begin());
}

CUDA_API(cudaMemPoolGetAttribute, MemoryPool pool, unsigned which, std::byte* value) {
  std::ranges::copy(pool_setting(pool, which), &at(value));
}

}  // namespace warpline::cudart

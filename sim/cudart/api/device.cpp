// Choosing, describing, setting up and resetting the GPU.

#include <cmath>
#include <cstdio>

#include "isa/traits.h"
#include "sim/cudart/api/attributes.h"
#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

std::int64_t attribute(Attribute which) {
  const DeviceProperties& gpu = properties();
  const bool has_l2_policies = gpu.compute_capability >= 80;
  using enum Attribute;
  // clang-format off
  switch (which) {
    case MaxThreadsPerBlock: case MaxBlockX: case MaxBlockY: return gpu.max_threads_per_block;
    case MaxBlockZ: return 64;
    case MaxGridX: case MaxPitch: return INT32_MAX;
    case MaxGridY: case MaxGridZ: return 65535;
    case WarpSize: case TexturePitchAlignment: return isa::warp_size;
    case TextureAlignment: case SurfaceAlignment: return 512;
    case ConstantMemory: return 65536;
    case Major: return gpu.compute_capability / 10;
    case Minor: return gpu.compute_capability % 10;
    case Sms: return gpu.sms;
    case ClockKilohertz: return std::llround(gpu.clock_hz / 1e3);
    case MaxThreadsPerSm: return gpu.max_warps_per_sm * isa::warp_size;
    case MaxBlocksPerSm: return gpu.max_blocks_per_sm;
    case RegistersPerBlock: case RegistersPerSm: return gpu.registers_per_sm;
    case SharedPerBlock: return std::min<std::int64_t>(gpu.max_shared_per_block, 48 << 10);
    case SharedPerBlockOptIn: return gpu.max_shared_per_block;
    case ReservedSharedPerBlock: return gpu.reserved_shared_per_block;
    case SharedPerSm: return gpu.shared_per_sm;
    case L2Bytes: return gpu.l2_bytes;
    case MaxPersistingL2: return has_l2_policies ? gpu.l2_bytes * 5 / 8 : 0;
    case MaxAccessPolicyWindow: return has_l2_policies ? 128 << 20 : 0;
    case MemoryBusBits: return gpu.memory_bus_bits;
    // Programs work out the peak bandwidth from this clock, at two transfers a cycle.
    case MemoryClockKilohertz: return std::llround(gpu.memory_bytes_per_second * 8 / gpu.memory_bus_bits / 2e3);
    case CopyEngines: return gpu.copy_engines;
    case CopiesOverlap: case CanMapHostMemory: case ConcurrentKernels: case UnifiedAddressing: case StreamPriorities:
    case GlobalsInL1: case LocalsInL1: case ManagedMemory: case ConcurrentManagedAccess: case HostPointerForRegistered:
    case CooperativeLaunch: case HostRegister: case MemoryPools: return 1;
    default: return 0;
  }
  // clang-format on
}

CUDA_API(cudaDeviceGetAttribute, int* value, Attribute which, int device) {
  check_device(device);
  require(which >= Attribute::MaxThreadsPerBlock && which <= Attribute::Last);
  at(value) = static_cast<int>(std::min<std::int64_t>(attribute(which), INT32_MAX));
}

CUDA_API(cudaGetDeviceCount, int* count) {
  properties();
  at(count) = 1;
}

CUDA_API(cudaGetDevice, int* device) { at(device) = 0; }
CUDA_API(cudaSetDevice, int device) { check_device(device); }
CUDA_API(cudaChooseDevice, int* device, const void* /*wishes*/) { at(device) = 0; }

CUDA_API(cudaSetValidDevices, const int* devices, int count) {
  for (int i = 0; i < count; ++i) check_device(devices[i]);
}

CUDA_API(cudaSetDeviceFlags, unsigned flags) {
  require(flags < 0x100);
  context().flags = flags;
}

CUDA_API(cudaGetDeviceFlags, unsigned* flags) {
  constexpr unsigned maps_host_memory = 8;
  at(flags) = context().flags | maps_host_memory;
}

CUDA_API(cudaInitDevice, int device, unsigned device_flags, unsigned use_device_flags) {
  check_device(device);
  if (use_device_flags) cudaSetDeviceFlags(device_flags);
}

CUDA_API(cudaDeviceGetPCIBusId, char* text, int size, int device) {
  check_device(device);
  require(size > 0);
  std::snprintf(&at(text), size, "0000:00:00.0");
}

CUDA_API(cudaDeviceCanAccessPeer, int* can, int device, int peer) {
  check_device(device);
  check_device(peer);
  at(can) = 0;
}

CUDA_API(cudaDeviceEnablePeerAccess, int peer) {
  check_device(peer);
  throw Error::PeerAccessUnsupported;
}

CUDA_EXPORT(cudaDeviceDisablePeerAccess, cudaDeviceEnablePeerAccess, false)

CUDA_API(cudaDeviceSetLimit, Limit limit, size_t value) {
  constexpr size_t max_stack_bytes = 512 << 10;
  require(limit < limits && (limit != StackBytes || value <= max_stack_bytes));
  require(limit != HeapBytes || std::cmp_less(value, properties().memory_bytes), Error::MemoryAllocation);
  context().limit_values[limit] = value;
}

CUDA_API(cudaDeviceGetLimit, size_t* value, Limit limit) {
  require(limit < limits);
  at(value) = context().limit_values[limit];
}

CUDA_API(cudaDeviceSetCacheConfig, int hint) { context().cache_preference = hint; }
CUDA_API(cudaDeviceGetCacheConfig, int* hint) { at(hint) = context().cache_preference; }
CUDA_API(cudaDeviceSetSharedMemConfig, int /*hint*/) { context(); }

CUDA_API(cudaDeviceGetSharedMemConfig, int* bank_size) {
  constexpr int four_bytes = 1;
  at(bank_size) = four_bytes;
}

CUDA_API(cudaDeviceSynchronize, void) { context().streams.synchronize(); }
CUDA_API(cudaDeviceReset, void) { Runtime::instance().reset(); }

// Nothing persists in L2, and every launch is profiled.
CUDA_API(cudaCtxResetPersistingL2Cache, void) { context(); }
CUDA_EXPORT(cudaProfilerStart, cudaCtxResetPersistingL2Cache, false)
CUDA_EXPORT(cudaProfilerStop, cudaCtxResetPersistingL2Cache, false)

// The names before CUDA 13.
CUDA_EXPORT(cudaThreadSynchronize, cudaDeviceSynchronize, false)
CUDA_EXPORT(cudaThreadExit, cudaDeviceReset, false)
CUDA_EXPORT(cudaThreadSetLimit, cudaDeviceSetLimit, false)
CUDA_EXPORT(cudaThreadGetLimit, cudaDeviceGetLimit, false)
CUDA_EXPORT(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig, false)
CUDA_EXPORT(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig, false)

}  // namespace warpline::cudart

#pragma once

#include <cstdint>

namespace warpline::cudart {

/// The values of cudaDeviceAttr that are not 0 here. The others concern textures and features that the GPU lacks.
enum class Attribute {
  MaxThreadsPerBlock = 1,
  MaxBlockX,
  MaxBlockY,
  MaxBlockZ,
  MaxGridX,
  MaxGridY,
  MaxGridZ,
  SharedPerBlock,
  ConstantMemory,
  WarpSize,
  MaxPitch,
  RegistersPerBlock,
  ClockKilohertz,
  TextureAlignment,
  CopiesOverlap,
  Sms,
  CanMapHostMemory = 19,
  SurfaceAlignment = 30,
  ConcurrentKernels,
  MemoryClockKilohertz = 36,
  MemoryBusBits,
  L2Bytes,
  MaxThreadsPerSm,
  CopyEngines,
  UnifiedAddressing,
  TexturePitchAlignment = 51,
  Major = 75,
  Minor,
  StreamPriorities = 78,
  GlobalsInL1,
  LocalsInL1,
  SharedPerSm,
  RegistersPerSm,
  ManagedMemory,
  ConcurrentManagedAccess = 89,
  HostPointerForRegistered = 91,
  CooperativeLaunch = 95,
  SharedPerBlockOptIn = 97,
  HostRegister = 99,
  MaxBlocksPerSm = 106,
  MaxPersistingL2 = 108,
  MaxAccessPolicyWindow,
  ReservedSharedPerBlock = 111,
  MemoryPools = 115,
  Last = 147,
};

/// From the config.
std::int64_t attribute(Attribute which);

}  // namespace warpline::cudart

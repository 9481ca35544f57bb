#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

/// The little of the CUDA driver API that a Device needs, declared here so that it builds without the toolkit.
namespace warpline::validation::driver {

using Handle = void*;

enum Status : int { Success = 0, OutOfMemory = 2, NotFound = 500, FirstKernelFault = 700, LastKernelFault = 719 };

enum class Attribute : int {
  MaxThreadsPerBlock = 1,
  ClockKilohertz = 13,
  Sms = 16,
  MemoryClockKilohertz = 36,
  MemoryBusBits = 37,
  L2Bytes = 38,
  MaxThreadsPerSm = 39,
  CopyEngines = 40,
  Major = 75,
  Minor = 76,
  SharedPerSm = 81,
  RegistersPerSm = 82,
  MaxSharedPerBlock = 97,
  MaxBlocksPerSm = 106,
  ReservedSharedPerBlock = 111,
};

inline constexpr int max_dynamic_shared_attribute = 8, cooperative_attribute = 2, unified_memory = 4;
inline constexpr unsigned non_blocking_stream = 1, attach_global = 1, map_to_device = 2;
inline constexpr std::uintptr_t parameter_buffer = 1, parameter_size = 2;

struct LaunchAttribute {
  int id = 0;
  alignas(8) int value[16] = {};
};

struct LaunchConfig {
  unsigned grid[3], block[3], shared_bytes;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct Copy2d {
  struct End {
    std::size_t x = 0, y = 0;
    int memory_type = unified_memory;
    void* host = nullptr;
    std::uint64_t address = 0;
    Handle array = nullptr;
    std::size_t pitch = 0;
  };
  End from, to;
  std::size_t bytes, rows;
};

/// An entry point of libcuda.so.1, which is loaded on first use.
void* entry_point(const char* name);

/// Throws WorkFailure for a kernel's fault, and InputError for any other failure.
void check(Status status, const char* name);

/// The arguments must have exactly the types of the entry point's parameters.
template <class... Arguments>
Status attempt(const char* name, Arguments... arguments) {
  return reinterpret_cast<Status (*)(Arguments...)>(entry_point(name))(arguments...);
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  check(attempt(name, arguments...), name);
}

}  // namespace warpline::validation::driver

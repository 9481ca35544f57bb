// The functions that differ between CUDA 12 and 13. This file is compiled once for each.

#include <cstring>

#include "sim/core/cycle.h"
#include "sim/cudart/api/attributes.h"
#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

const int cuda_major = WARPLINE_CUDA_MAJOR;

namespace {

constexpr bool cuda_12 = WARPLINE_CUDA_MAJOR == 12;

/// Lays out cudaDeviceProp, field after field. CUDA 13 dropped some from its middle.
class PropertyWriter {
 public:
  explicit PropertyWriter(char* out) : out_(out) {
    std::memset(out, 0, cuda_12 ? 1032 : 1008);
    properties().name.copy(out, name_bytes - 1);
    put<size_t>(properties().memory_bytes);
  }

  void ints(std::initializer_list<Attribute> fields) {
    for (const Attribute field : fields) put<int>(attribute(field));
  }
  void sizes(std::initializer_list<Attribute> fields) {
    for (const Attribute field : fields) put<size_t>(attribute(field));
  }
  void int_in_12(Attribute field) {
    if (cuda_12) ints({field});
  }
  void zero_ints(int in_12, int in_13) { offset_ += sizeof(int) * (cuda_12 ? in_12 : in_13); }

 private:
  static constexpr size_t name_bytes = 256, identifier_bytes = 28;

  template <class Field>
  void put(std::int64_t value) {
    const auto field = static_cast<Field>(value);
    offset_ = round_up(offset_, alignof(Field)) + sizeof field;
    std::memcpy(out_ + offset_ - sizeof field, &field, sizeof field);
  }

  char* out_;
  size_t offset_ = name_bytes + identifier_bytes;
};

}  // namespace

CUDA_API(cudaGetDeviceProperties, char* fields, int device) {
  check_device(device);
  PropertyWriter out(&at(fields));
  using enum Attribute;
  out.sizes({SharedPerBlock});
  out.ints({RegistersPerBlock, WarpSize});
  out.sizes({MaxPitch});
  out.ints({MaxThreadsPerBlock, MaxBlockX, MaxBlockY, MaxBlockZ, MaxGridX, MaxGridY, MaxGridZ});
  out.int_in_12(ClockKilohertz);
  out.sizes({ConstantMemory});
  out.ints({Major, Minor});
  out.sizes({TextureAlignment, TexturePitchAlignment});
  out.int_in_12(CopiesOverlap);
  out.ints({Sms});
  out.zero_ints(2, 1);  // time limit, integrated
  out.ints({CanMapHostMemory});
  out.zero_ints(41, 39);  // compute mode, textures, surfaces
  out.sizes({SurfaceAlignment});
  out.ints({ConcurrentKernels});
  out.zero_ints(5, 5);  // ECC, PCI, Windows
  out.ints({CopyEngines, UnifiedAddressing});
  out.int_in_12(MemoryClockKilohertz);
  out.ints({MemoryBusBits, L2Bytes, MaxPersistingL2, MaxThreadsPerSm, StreamPriorities, GlobalsInL1, LocalsInL1});
  out.sizes({SharedPerSm});
  out.ints({RegistersPerSm, ManagedMemory});
  out.zero_ints(5, 4);  // boards of several GPUs, host atomics, FP64 ratio, pageable access
  out.ints({ConcurrentManagedAccess});
  out.zero_ints(1, 1);  // preemption
  out.ints({HostPointerForRegistered, CooperativeLaunch});
  out.zero_ints(1, 0);  // launch on several GPUs
  out.sizes({SharedPerBlockOptIn});
  out.zero_ints(2, 2);  // shared page tables
  out.ints({MaxBlocksPerSm, MaxAccessPolicyWindow});
  out.sizes({ReservedSharedPerBlock});
  out.ints({HostRegister});
  out.zero_ints(3, 3);  // sparse arrays, read-only registration, semaphores
  out.ints({MemoryPools});
}
CUDA_EXPORT(cudaGetDeviceProperties_v2, cudaGetDeviceProperties, false)

CUDA_API(cudaRuntimeGetVersion, int* version) { at(version) = cuda_12 ? 12090 : 13000; }
CUDA_API(cudaDriverGetVersion, int* version) { at(version) = 13000; }

}  // namespace warpline::cudart

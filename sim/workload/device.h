#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/launch_shape.h"
#include "sim/core/results.h"

namespace warpline {

namespace isa {
struct Module;
}

using DeviceAddress = std::uint64_t;

/// Device code. A simulated GPU runs `module`; a real one runs `cubin`, which is empty if there was only a listing.
struct Code {
  std::shared_ptr<const isa::Module> module;
  std::string cubin;
  std::string provenance;  ///< which code this is, for results: `sm_90 SASS`, `compute_80 PTX compiled for sm_90`
};

struct DeviceProperties {
  std::string name;
  int compute_capability = 0;  ///< 90 for 9.0
  int sms = 0;
  double clock_hz = 0;
  int max_warps_per_sm = 0, max_blocks_per_sm = 0, max_threads_per_block = 0, registers_per_sm = 0;
  std::int64_t shared_per_sm = 0, max_shared_per_block = 0, reserved_shared_per_block = 0;
  std::int64_t l2_bytes = 0, memory_bytes = 0;
  double memory_bytes_per_second = 0;
  int memory_bus_bits = 0, copy_engines = 0;
};

enum class MemoryKind {
  Device,
  Pinned,   ///< host memory that kernels can reach; its address is a host pointer too
  Managed,  ///< device memory whose address is a host pointer too
};

struct DeviceRange {
  DeviceAddress address = 0;
  std::uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
};

enum class ModuleId : int {};
/// Any number names a stream. Work in one runs in order; different ones, 0 included, are independent.
enum class StreamId : std::int64_t {};
/// A point in a stream.
enum class Marker : std::int64_t {};

struct Launch {
  ModuleId module{};
  std::string kernel;  ///< its symbol, mangled as in the module
  isa::LaunchShape shape;
  std::vector<std::byte> parameters;  ///< laid out as the kernel expects
  bool cooperative = false;
  std::uint32_t stack_bytes = 1024;                   ///< a thread; cudaLimitStackSize
  std::uint64_t heap_bytes = std::uint64_t{8} << 20;  ///< for malloc in kernels; cudaLimitMallocHeapSize
};

/// A copy of `rows` rows of `bytes` each. An end is a DeviceAddress, or a host pointer where its flag says so.
struct Copy {
  struct End {
    std::uint64_t address = 0;
    bool on_host = false;
    std::uint64_t pitch = 0;
  };
  End to, from;
  std::uint64_t bytes = 0, rows = 1;
};

/// A GPU, simulated or real. Queued work may not start before something waits for it, so host memory given to it must
/// last until then. Bad arguments throw InputError at once; a kernel's fault or deadlock throws WorkFailure (an
/// isa::Fault if simulated) from the call that waits, and from every later one.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceProperties& properties() const = 0;

  /// Zeroed if simulated. Nothing if it does not fit.
  virtual std::optional<DeviceAddress> allocate(std::uint64_t bytes, MemoryKind kind) = 0;
  /// Makes the caller's memory pinned, until `release`.
  virtual DeviceAddress pin(std::span<std::byte> host) = 0;
  /// Waits for queued work first.
  virtual void release(DeviceAddress address) = 0;
  /// The allocation or variable that holds `address`.
  virtual std::optional<DeviceRange> find(DeviceAddress address) const = 0;
  virtual std::uint64_t free_bytes() const = 0;

  virtual ModuleId load(const Code& code) = 0;
  /// A `__device__`, `__constant__` or `__managed__` variable.
  virtual std::optional<DeviceRange> variable(ModuleId module, const std::string& symbol) = 0;
  /// How many of the launch's blocks one SM holds at once; 0 if none fits.
  virtual int blocks_per_sm(const Launch& launch) = 0;

  virtual void launch(const Launch& launch, StreamId stream) = 0;
  virtual void copy(const Copy& copy, StreamId stream) = 0;
  virtual void fill(DeviceAddress address, std::uint8_t value, std::uint64_t bytes, StreamId stream) = 0;

  /// The point after everything queued in `stream` so far.
  virtual Marker mark(StreamId stream) = 0;
  /// Holds back what is queued in `stream` from now on until `marker` is reached.
  virtual void wait(StreamId stream, Marker marker) = 0;
  virtual void synchronize(Marker marker) = 0;
  virtual void synchronize() = 0;
  /// Waits for both.
  virtual double seconds_between(Marker first, Marker second) = 0;

  /// Waits, then gives totals and the list `kernels`, one item a launch since the last call, and starts anew.
  virtual Results take_results() = 0;
  /// The same but cheaper, for calling often: the counts by instruction add up until the next take_results.
  virtual Results take_launches() { return take_results(); }

  void write(DeviceAddress to, std::span<const std::byte> from) {
    copy({.to = {to}, .from = {reinterpret_cast<std::uint64_t>(from.data()), true}, .bytes = from.size()}, {});
    synchronize();
  }

  void read(DeviceAddress from, std::span<std::byte> to) {
    copy({.to = {reinterpret_cast<std::uint64_t>(to.data()), true}, .from = {from}, .bytes = to.size()}, {});
    synchronize();
  }
};

}  // namespace warpline

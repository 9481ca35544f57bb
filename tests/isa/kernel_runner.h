#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/fault.h"
#include "isa/functional.h"

namespace warpline::testing {

/// Runs a kernel of a listing, by default the first, without timing.
class KernelRunner {
 public:
  explicit KernelRunner(std::string_view listing);

  /// Copies values to a new buffer, whose address becomes the next parameter.
  template <class T>
  std::uint64_t buffer(const std::vector<T>& values) {
    const isa::Allocation& allocation = memory.allocate(values.size() * sizeof(T));
    std::memcpy(allocation.host, values.data(), allocation.size);
    parameter(allocation.address);
    return allocation.address;
  }

  template <class T>
  void parameter(T value) {
    const size_t offset = (parameters.size() + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    parameters.resize(offset + sizeof(T));
    std::memcpy(&parameters[offset], &value, sizeof(T));
  }

  template <class T = std::uint32_t>
  std::vector<T> read(std::uint64_t address) const {
    const isa::Allocation& allocation = *memory.find(address);
    std::vector<T> values(allocation.size / sizeof(T));
    std::memcpy(values.data(), allocation.host, allocation.size);
    return values;
  }

  isa::FunctionalCounts run(const isa::Kernel& kernel, std::uint32_t blocks, std::uint32_t threads,
                            int resident_blocks = 8);
  isa::FunctionalCounts run(std::uint32_t blocks, std::uint32_t threads, int resident_blocks = 8) {
    return run(module.module().kernels.at(0), blocks, threads, resident_blocks);
  }

  isa::GlobalMemory memory;
  isa::LoadedModule module;
  std::vector<std::byte> parameters;
  std::string printed;
};

using Lanes = std::vector<std::uint32_t>;

Lanes by_lane(const std::function<std::uint32_t(unsigned lane)>& value);
Lanes lane_numbers();

/// The message of the Fault that `action` throws, if it is of this kind.
std::string fault_of(isa::Fault::Kind kind, const std::function<void()>& action);

/// Runs instructions in one warp. R0, R1... start as `inputs`, of up to 32 values each, repeated to fill the warp.
/// Gives the final R0 to R(outputs - 1). The code must run to its end and leave R200 and above alone:
/// R200 addresses the lane's word of a buffer that holds the inputs, and R202 is the lane's number.
std::vector<Lanes> run_warp(std::string_view code, const std::vector<Lanes>& inputs, size_t outputs);

}  // namespace warpline::testing

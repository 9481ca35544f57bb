#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/launch_shape.h"
#include "isa/loaded_module.h"

namespace warpline::isa {

struct GridEnvironment {
  int sm_count = 1;
  int warps_per_sm = 64;
  bool cooperative = false;
  std::uint32_t stack_bytes = 1024;  ///< a thread; raised to what the kernel is known to need
  std::uint64_t heap_bytes = std::uint64_t{8} << 20;
  std::uint64_t grid_id = 1;
  /// Takes the text of each thread's printf, on the thread that steps the warp. Without one the text is dropped.
  std::function<void(std::string_view)> print;
};

/// One launch of a kernel. It reads the constants that instructions name when it is made, so make it when the launch
/// starts, not when it is queued. It may allocate global memory.
class Grid {
 public:
  static constexpr int constant_banks = 18;

  Grid(LoadedModule& module, const Kernel& kernel, const LaunchShape& shape, std::span<const std::byte> parameters,
       GridEnvironment environment = {});

  const Program& program() const { return program_; }
  const Kernel& kernel() const { return kernel_; }
  const LaunchShape& shape() const { return shape_; }
  const GridEnvironment& environment() const { return environment_; }
  GlobalMemory& memory() const { return module_.memory(); }
  int target() const { return module_.module().target; }

  int warps_per_block() const { return static_cast<int>((shape_.block.count() + warp_size - 1) / warp_size); }
  /// The size of a block's shared address space, reserved part included.
  std::uint32_t shared_bytes() const { return shared_bytes_; }
  /// The size of a thread's stack; local offsets lie below it.
  std::uint32_t local_bytes() const { return local_bytes_; }
  std::span<const std::byte> constant_bank(unsigned bank) const { return banks_[bank]; }

  /// `0x40 (LDG.E R0, [R2.64]) in scale(float*), scale.cu:7`
  std::string describe(std::uint32_t instruction) const;

 private:
  friend class Warp;

  bool reads_constant(std::uint32_t offset) const;
  bool has_reserved_shared() const;
  void fill_bank_zero(std::span<const std::byte> parameters);
  void fill_literals();
  void fill_thread_indices();

  LoadedModule& module_;
  const Kernel& kernel_;
  const Program& program_;
  LaunchShape shape_;
  GridEnvironment environment_;
  std::uint32_t shared_bytes_ = 0, local_bytes_ = 0;
  std::vector<std::byte> bank_zero_;
  std::array<std::span<const std::byte>, constant_banks> banks_;
  std::vector<Row> literals_;
  std::vector<std::array<Row, 3>> thread_indices_;  ///< x, y and z of each warp of a block
  /// By instruction: the allocation that it last touched, which is nearly always the next one too.
  std::vector<std::atomic<const Allocation*>> recent_allocations_;
  OwnedMemory owned_;
};

}  // namespace warpline::isa

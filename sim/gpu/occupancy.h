#pragma once

#include <string_view>

#include "isa/launch_shape.h"
#include "isa/module.h"
#include "sim/gpu/config.h"

namespace warpline::gpu {

/// The resources of an SM that blocks share: what one block needs, or what an SM has free.
struct Resources {
  std::int64_t blocks = 0, warps = 0, registers = 0, shared_bytes = 0;

  bool covers(const Resources& need) const {
    return blocks >= need.blocks && warps >= need.warps && registers >= need.registers &&
           shared_bytes >= need.shared_bytes;
  }
  void add(const Resources& other, int times) {
    blocks += times * other.blocks;
    warps += times * other.warps;
    registers += times * other.registers;
    shared_bytes += times * other.shared_bytes;
  }
};

Resources capacity_of(const SmConfig& sm);

struct Occupancy {
  Resources block;         ///< what each block takes
  int blocks = 0;          ///< that an SM holds at once
  std::string_view limit;  ///< what stops it from holding more
};

Occupancy occupancy_of(const SmConfig& sm, const isa::Kernel& kernel, const isa::LaunchShape& shape);

/// Throws an InputError that names the limit, if the GPU cannot run this launch.
void check_launch(const SmConfig& sm, const isa::Kernel& kernel, const isa::LaunchShape& shape, bool cooperative);

}  // namespace warpline::gpu

#include "sim/gpu/occupancy.h"

#include <fmt/core.h>

#include "isa/traits.h"
#include "sim/core/error.h"

namespace warpline::gpu {

Resources capacity_of(const SmConfig& sm) { return {sm.max_blocks, sm.max_warps, sm.registers, sm.shared.size}; }

Occupancy occupancy_of(const SmConfig& sm, const isa::Kernel& kernel, const isa::LaunchShape& shape) {
  const std::int64_t warps = std::max<std::int64_t>(1, ceil_div<std::int64_t>(shape.block.count(), isa::warp_size));
  const auto warp_registers =
      round_up<std::int64_t>(std::max(kernel.registers, 1U) * isa::warp_size, sm.register_granularity);
  const std::int64_t asked = std::int64_t{kernel.shared_bytes} + shape.dynamic_shared_bytes;
  const std::int64_t shared = round_up(asked + sm.shared.reserved, sm.shared.granularity);
  // A warp's registers all lie in its own dispatcher's share of the file.
  const std::int64_t warps_by_registers = sm.registers / sm.dispatchers.count / warp_registers * sm.dispatchers.count;

  Occupancy occupancy{.block = {1, warps, warps * warp_registers, shared}, .blocks = sm.max_blocks + 1};
  const auto limit = [&](std::int64_t blocks, std::string_view name) {
    if (blocks >= occupancy.blocks) return;
    occupancy.blocks = static_cast<int>(blocks);
    occupancy.limit = name;
  };
  limit(sm.max_warps / warps, sm.max_warps < sm.warp_slots ? "sm.max_warps" : "warps");
  limit(warps_by_registers / warps, "registers");
  if (shared > 0) limit(asked > sm.shared.max_per_block ? 0 : sm.shared.size / shared, "shared memory");
  limit(sm.max_blocks, "blocks");
  return occupancy;
}

void check_launch(const SmConfig& sm, const isa::Kernel& kernel, const isa::LaunchShape& shape, bool cooperative) {
  const auto require = [&](bool holds, const std::string& limit) {
    if (!holds) throw InputError(fmt::format("kernel {} cannot be launched: {}", isa::demangle(kernel.name), limit));
  };
  const auto& [grid, block, dynamic_shared] = shape;
  const std::uint64_t most_threads = std::min<std::uint64_t>(sm.max_block_threads, kernel.max_threads);
  require(std::min({grid.x, grid.y, grid.z, block.x, block.y, block.z}) > 0, "its grid or block is empty");
  require(grid.x < 1U << 31 && grid.y <= 65535 && grid.z <= 65535,
          "its grid passes the limit of 2147483647 x 65535 x 65535");
  require(block.x <= 1024 && block.y <= 1024 && block.z <= 64, "its block passes the limit of 1024 x 1024 x 64");
  require(block.count() <= most_threads,
          fmt::format("a block of {} threads passes the limit of {}", block.count(), most_threads));

  const Occupancy occupancy = occupancy_of(sm, kernel, shape);
  require(occupancy.block.warps <= sm.max_warps,
          fmt::format("a block of {} warps passes sm.max_warps, which is {}", occupancy.block.warps, sm.max_warps));
  require(occupancy.blocks > 0 || occupancy.limit != "registers",
          fmt::format("a block of {} threads with {} registers each does not fit in sm.registers, which is {}",
                      block.count(), kernel.registers, sm.registers));
  require(occupancy.blocks > 0, fmt::format("a block's {} bytes of shared memory pass the limit of {}",
                                            std::int64_t{kernel.shared_bytes} + dynamic_shared,
                                            std::min(sm.shared.max_per_block, sm.shared.size - sm.shared.reserved)));
  const std::uint64_t resident = std::int64_t{occupancy.blocks} * sm.count;
  require(!cooperative || grid.count() <= resident,
          fmt::format("a cooperative grid of {} blocks passes the {} that fit at once (limited by {})", grid.count(),
                      resident, occupancy.limit));
}

}  // namespace warpline::gpu

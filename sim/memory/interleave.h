#pragma once

#include <cstdint>

namespace warpline::memory {

struct Place {
  std::uint32_t target;  ///< which channel, slice, bank or set
  std::uint32_t index;   ///< the block's number among those of its target
};

/// Deals numbered blocks out to any number of targets. Each round gives every target one block, so a stream is spread
/// evenly; it starts at a hashed target, so a stride is spread too.
inline Place interleave(std::uint32_t block, std::uint32_t targets) {
  const std::uint32_t round = block / targets;
  std::uint32_t hash = round * 0x9e3779b1U;
  hash = (hash ^ (hash >> 15)) * 0x85ebca6bU;
  const std::uint32_t target = block % targets + static_cast<std::uint32_t>((std::uint64_t{hash} * targets) >> 32);
  return {target < targets ? target : target - targets, round};
}

}  // namespace warpline::memory

#pragma once

#include <cstddef>

namespace warpline::cudart {

/// cudaExtent. Widths are in bytes.
struct Extent {
  size_t width = 1, height = 1, depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
};

/// cudaPos.
struct Position {
  size_t x = 0, y = 0, z = 0;
};

/// cudaPitchedPtr.
struct PitchedPointer {
  const void* base = nullptr;
  size_t pitch = 0, width = 0, height = 0;
};

}  // namespace warpline::cudart

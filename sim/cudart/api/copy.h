#pragma once

#include "sim/cudart/api/geometry.h"
#include "sim/cudart/work.h"

namespace warpline::cudart {

/// cudaMemcpyKind.
enum class Direction : unsigned { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Inferred };

/// cudaMemcpy3DParms. Every other copy is a special case of it.
struct BoxCopy {
  struct End {
    const void* array = nullptr;
    Position position;
    PitchedPointer memory;
  };

  End from, to;
  Extent extent;
  Direction direction;

  static BoxCopy rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                      Direction direction) {
    return {{.memory = {from, from_pitch}}, {.memory = {to, to_pitch}}, {width, height}, direction};
  }
  static BoxCopy line(void* to, const void* from, size_t bytes, Direction direction) {
    return rows(to, bytes, from, bytes, bytes, 1, direction);
  }
};

/// These check their arguments as CUDA does.
Work copy_work(const BoxCopy& copy);
Work fill_work(const PitchedPointer& memory, int value, Extent extent);

}  // namespace warpline::cudart

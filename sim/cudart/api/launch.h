#pragma once

#include "sim/cudart/work.h"

namespace warpline::cudart {

/// Checks a launch as CUDA does, and takes a copy of its arguments.
Work launch_work(const void* stub, isa::Dim3 grid, isa::Dim3 block, void** arguments, size_t shared_bytes,
                 bool cooperative = false);

}  // namespace warpline::cudart

#pragma once

#include "isa/module.h"

namespace warpline::isa {

/// Completes each kernel from the `.nv.info` and `.nv.shared` sections, or from its code where there are none.
void read_kernel_attributes(Module& module);

}  // namespace warpline::isa

#pragma once

#include <cstddef>
#include <vector>

#include "isa/module.h"
#include "sim/workload/context.h"

namespace warpline::workload {

/// The `arguments` of a launch, laid out as the kernel expects. Refuses what does not fit its parameters.
std::vector<std::byte> pack_arguments(const Node& launch, const isa::Kernel& kernel,
                                      const std::vector<std::string>& types, const Scope& scope, const Device& device);

}  // namespace warpline::workload

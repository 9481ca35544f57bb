#pragma once

#include <string>
#include <vector>

#include "isa/module.h"
#include "sim/workload/context.h"

namespace warpline::workload {

/// The workload's device code. Its listing is taken if it has every kernel in `wanted` and nothing is to be defined;
/// otherwise its source is compiled, with any templates that `wanted` names instantiated.
Code load_device_code(const Context& context, const std::vector<std::string>& wanted, int compute_capability,
                      bool needs_cubin);

/// By plain, demangled or mangled name. Refuses at `written` a name that fits no kernel, or several.
const isa::Kernel& find_kernel(const isa::Module& module, const std::string& name, const Node& written);
const isa::Variable& find_variable(const isa::Module& module, const std::string& name, const Node& written);

/// Demangled, without its return type and parameters.
std::string function_name(const isa::Kernel& kernel);

/// The C++ types of a kernel's parameters; none if its name is not mangled.
std::vector<std::string> parameter_types(const isa::Kernel& kernel);

}  // namespace warpline::workload

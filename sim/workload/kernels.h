#pragma once

#include <string>
#include <vector>

#include "isa/module.h"
#include "sim/core/yaml.h"

namespace warpline::workload {

/// By plain, demangled or mangled name.
bool has_kernel(const isa::Module& module, const std::string& name);
/// These refuse at `written` a name that fits no kernel, or several.
const isa::Kernel& find_kernel(const isa::Module& module, const std::string& name, const Node& written);
const isa::Variable& find_variable(const isa::Module& module, const std::string& name, const Node& written);

/// Demangled, without its return type and parameters.
std::string function_name(const isa::Kernel& kernel);

/// The C++ type of each parameter, as far as the mangled name or else the PTX tells; empty where neither does.
std::vector<std::string> parameter_types(const isa::Kernel& kernel, std::string_view ptx);

}  // namespace warpline::workload

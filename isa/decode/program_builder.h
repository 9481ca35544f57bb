#pragma once

#include <cstdint>

#include "isa/listing/expression.h"
#include "isa/module.h"
#include "isa/program.h"

namespace warpline::isa {

/// Decodes a kernel and every function that it may call. `resolve` gives the values of the module's symbols.
Program build_program(const Module& module, const Kernel& kernel, const Resolver& resolve);

/// The registers that a kernel's own code uses, for a listing that does not say.
std::uint32_t count_registers(const Module& module, const Kernel& kernel);

/// The address of a label in code or of a system function; the offset of `label@srel`.
std::optional<std::int64_t> resolve_code_symbol(const Module& module, std::string_view symbol);

}  // namespace warpline::isa

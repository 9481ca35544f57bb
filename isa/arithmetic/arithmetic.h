#pragma once

#include <vector>

#include "isa/decode/decoder.h"

namespace warpline::isa {

/// The instructions that only compute registers and predicates from registers, with the host's best handlers.
std::vector<Opcodes> arithmetic_opcodes();

Opcodes integer_opcodes();
Opcodes logic_opcodes();
Opcodes bit_field_opcodes();
Opcodes fp32_opcodes();
Opcodes fp64_opcodes();
Opcodes half_opcodes();
Opcodes conversion_opcodes();
Opcodes special_opcodes();
Opcodes exact_tensor_opcodes();
Opcodes float_tensor_opcodes();

}  // namespace warpline::isa

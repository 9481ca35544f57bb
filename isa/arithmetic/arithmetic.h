#pragma once

#include <vector>

#include "isa/decode/decoder.h"

namespace warpline::isa {

/// The instructions that only compute registers and predicates from registers, with the host's best handlers.
std::vector<Opcodes> arithmetic_opcodes();

Opcodes move_opcodes();

}  // namespace warpline::isa

#include "isa/arithmetic/arithmetic.h"

namespace warpline::isa {

std::vector<Opcodes> arithmetic_opcodes() { return {move_opcodes()}; }

}  // namespace warpline::isa

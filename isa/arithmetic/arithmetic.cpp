#include "isa/arithmetic/arithmetic.h"

namespace warpline::isa {

std::vector<Opcodes> arithmetic_opcodes() {
  return {integer_opcodes(), logic_opcodes(),      bit_field_opcodes(), fp32_opcodes(),         fp64_opcodes(),
          half_opcodes(),    conversion_opcodes(), special_opcodes(),   exact_tensor_opcodes(), float_tensor_opcodes()};
}

}  // namespace warpline::isa

#include "isa/arithmetic/arithmetic.h"
#include "isa/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/arithmetic/move.cpp"
#include <hwy/foreach_target.h>

#include "isa/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

void move(Registers& r, const Operation& op, LaneMask lanes) {
  const Row& value = *r[op.sources[0]];
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return load(value, lane); });
}

Handler decode_move(Decoder& d) {
  d.traits.work = Work::Alu;
  d.result();
  d.skip_slot();
  d.source();
  return move;
}

Opcodes moves() {
  static constexpr Opcode table[] = {{"MOV", decode_move, true}};
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(moves);
Opcodes move_opcodes() { return HWY_DYNAMIC_DISPATCH(moves)(); }

}  // namespace warpline::isa
#endif

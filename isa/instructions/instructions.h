#pragma once

#include "isa/decode/decoder.h"

namespace warpline::isa {

// The instructions that reach beyond their own lane's registers.
Opcodes control_opcodes();
Opcodes barrier_opcodes();
Opcodes collective_opcodes();
Opcodes special_register_opcodes();
Opcodes load_store_opcodes();
Opcodes atomic_opcodes();
Opcodes asynchronous_opcodes();

/// Follows the last instruction of each section.
void run_off_the_end(Registers& registers, const Operation& operation, LaneMask lanes);

/// For an instruction that only matters to a timing model.
void do_nothing(Registers& registers, const Operation& operation, LaneMask lanes);

/// Calls `action(lanes, value)` for each distinct value that `value_of(lane)` has among the lanes.
template <class ValueOf, class Action>
void for_each_group(LaneMask lanes, ValueOf value_of, Action action) {
  while (lanes != 0) {
    const auto value = value_of(std::countr_zero(lanes));
    LaneMask group = 0;
    for_each_lane(lanes, [&](int lane) { group |= LaneMask{value_of(lane) == value} << lane; });
    action(group, value);
    lanes &= ~group;
  }
}

/// One lane of a 64-bit operand.
inline std::uint64_t wide_value(const Row* rows, int lane) {
  return std::uint64_t{rows[1][lane]} << 32 | rows[0][lane];
}

inline void set_wide_value(Row* rows, int lane, std::uint64_t value) {
  rows[0][lane] = static_cast<std::uint32_t>(value);
  rows[1][lane] = static_cast<std::uint32_t>(value >> 32);
}

}  // namespace warpline::isa

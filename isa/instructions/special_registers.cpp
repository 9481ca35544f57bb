// S2R, CS2R and S2UR: a thread's place in the launch and on the chip, and the clocks.
#include <algorithm>

#include "isa/address_map.h"
#include "isa/instructions/instructions.h"
#include "isa/listing/text.h"
#include "isa/simd_targets.h"
#include "isa/warp_context.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/instructions/special_registers.cpp"
#include <hwy/foreach_target.h>

#include "isa/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

struct SpecialRegister {
  std::string_view name;
  Handler handler;
  bool is_clock = false;
};

template <int Axis>
void read_thread_index(Registers& r, const Operation& op, LaneMask lanes) {
  const Row& indices = WarpContext::of(r).thread_indices[Axis];
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return load(indices, lane); });
}

/// The same value in every lane; `fields[0]` says whether it has two words.
template <auto Read>
void read_scalar(Registers& r, const Operation& op, LaneMask lanes) {
  const std::uint64_t value = Read(WarpContext::of(r));
  for (unsigned word = 0; word <= op.fields[0]; ++word) {
    write(r.result(op)[word], lanes,
          [&](int) HWY_ATTR { return hn::Set(u32, static_cast<std::uint32_t>(value >> 32 * word)); });
  }
}

template <auto Read>
void read_by_lane(Registers& r, const Operation& op, LaneMask lanes) {
  static constexpr Row values = [] {
    Row row{};
    for (unsigned lane = 0; lane < warp_size; ++lane) row[lane] = Read(lane);
    return row;
  }();
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return load(values, lane); });
}

using View = const WarpContext&;

constexpr SpecialRegister special_registers[] = {
    {"SR_TID.X", read_thread_index<0>},
    {"SR_TID.Y", read_thread_index<1>},
    {"SR_TID.Z", read_thread_index<2>},
    {"SR_CTAID.X", read_scalar<[](View w) { return w.block->index().x; }>},
    {"SR_CTAID.Y", read_scalar<[](View w) { return w.block->index().y; }>},
    {"SR_CTAID.Z", read_scalar<[](View w) { return w.block->index().z; }>},
    {"SR_LANEID", read_by_lane<[](unsigned lane) { return lane; }>},
    {"SR_EQMASK", read_by_lane<[](unsigned lane) { return 1U << lane; }>},
    {"SR_LTMASK", read_by_lane<[](unsigned lane) { return (1U << lane) - 1; }>},
    {"SR_LEMASK", read_by_lane<[](unsigned lane) { return (2U << lane) - 1; }>},
    {"SR_GTMASK", read_by_lane<[](unsigned lane) { return ~1U << lane; }>},
    {"SR_GEMASK", read_by_lane<[](unsigned lane) { return ~0U << lane; }>},
    {"SRZ", read_scalar<[](View) { return 0; }>},
    {"SR_CGACTAID", read_scalar<[](View) { return 0; }>},
    {"SR_CGASIZE", read_scalar<[](View) { return 1; }>},
    {"SR_SWINHI", read_scalar<[](View) { return shared_window; }>},
    {"SR_LWINHI", read_scalar<[](View) { return local_window; }>},
    {"SR_LMEMHIOFF", read_scalar<[](View) { return 0; }>},  // the bottom of the stack
    {"SR_SMEMSZ", read_scalar<[](View w) { return w.shared.size(); }>},
    {"SR_VIRTUALSMID", read_scalar<[](View w) { return w.block->sm(); }>},
    {"SR_VIRTID", read_scalar<[](View w) { return w.slot << 8; }>},
    {"SR_VIRTCFG", read_scalar<[](View w) { return w.block->grid().environment().warps_per_sm << 8; }>},
    {"SR_CLOCKLO", read_scalar<[](View w) { return w.cycle; }>, true},
    {"SR_CLOCKHI", read_scalar<[](View w) { return (w.cycle >> 32); }>, true},
    {"SR_GLOBALTIMERLO", read_scalar<[](View w) { return w.nanoseconds; }>, true},
    {"SR_GLOBALTIMERHI", read_scalar<[](View w) { return (w.nanoseconds >> 32); }>, true},
};

Handler decode_special_register(Decoder& d) {
  const bool quick = d.opcode() == "CS2R", wide = quick && !d.take("32");
  if (d.opcode() == "S2UR") d.operation.whole_warp = -1;
  d.result(wide ? 2 : 1);
  d.operation.fields[0] = wide;
  const std::string name = d.take_operand().text;
  const auto* found = std::ranges::find(special_registers, name, &SpecialRegister::name);
  if (found == std::end(special_registers)) Decoder::refuse("unsupported special register " + excerpt(name));
  d.traits.work = quick ? Work::Alu : Work::SpecialRegister;
  d.traits.timed = d.traits.reads_outside_memory = found->is_clock;
  return found->handler;
}

Opcodes opcodes() {
  static constexpr Opcode table[] = {
      {"S2R", decode_special_register}, {"S2UR", decode_special_register}, {"CS2R", decode_special_register}};
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(opcodes);
Opcodes special_register_opcodes() { return HWY_DYNAMIC_DISPATCH(opcodes)(); }

}  // namespace warpline::isa
#endif

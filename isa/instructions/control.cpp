// Branches, calls, convergence barriers and warp syncs.
#include <fmt/format.h>

#include "isa/address_map.h"
#include "isa/decode/layout.h"
#include "isa/instructions/instructions.h"
#include "isa/instructions/system_calls.h"
#include "isa/listing/text.h"
#include "isa/warp_context.h"

namespace warpline::isa {
namespace {

// Any of these may have a predicate operand, which narrows the lanes as its guard does.
LaneMask taking_part(const Registers& r, const Operation& op, LaneMask lanes) { return lanes & r[op.predicates[0]]; }

void begin_control(Decoder& d) {
  d.traits.work = Work::Branch;
  if (d.next_is_predicate()) d.predicate();
}

/// A label, or a number that counts from the start of the section.
std::uint64_t take_code_address(Decoder& d) {
  const Operand operand = d.take_operand();
  if (operand.kind == Operand::Kind::Name && !operand.value) {
    Decoder::refuse(fmt::format("the label {} is not defined", excerpt(operand.text)));
  }
  if (operand.kind != Operand::Kind::Name && operand.kind != Operand::Kind::Number) Decoder::refuse("expected a label");
  const auto address = static_cast<std::uint64_t>(operand.value.value_or(-1));
  return address >> 32 == 0 ? d.layout().section_address + address : address;
}

std::uint32_t index_of_target(Decoder& d, std::uint64_t address) {
  const auto index = d.layout().program.index_at(address);
  if (!index) Decoder::refuse("its target is not an instruction");
  return *index;
}

std::uint32_t take_target(Decoder& d) { return index_of_target(d, take_code_address(d)); }

unsigned take_convergence_barrier(Decoder& d) {
  const Operand operand = d.take_operand();
  std::string_view name = operand.text;
  const auto number = skip(name, "B") ? parse_integer(name).value_or(-1) : -1;
  if (number < 0 || number >= Paths::convergence_barriers) {
    Decoder::refuse("expected a convergence barrier, B0 to B15, not " + excerpt(operand.text));
  }
  return number;
}

void branch(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext::of(r).paths.branch(taking_part(r, op, lanes), op.fields[0]);
}

/// The active lanes stay together: all go if all want to, or if any does.
template <bool Any>
void branch_together(Registers& r, const Operation& op, LaneMask lanes) {
  Paths& paths = WarpContext::of(r).paths;
  lanes = taking_part(r, op, lanes);
  if (Any ? lanes != 0 : lanes == paths.active) paths.next = op.fields[0];
}

/// Converged means that the live lanes of the mask are all here, and that the guard holds for them.
template <bool IfConverged>
void branch_on_convergence(Registers& r, const Operation& op, LaneMask lanes) {
  Paths& paths = WarpContext::of(r).paths;
  const LaneMask expected = ((*r[op.sources[0]])[0] ^ op.sources[0].flip) & paths.live;
  const bool converged = taking_part(r, op, lanes) == paths.active && paths.active == expected;
  if (converged == IfConverged) paths.next = op.fields[0];
}

Handler decode_branch(Decoder& d) {
  begin_control(d);
  const auto test = d.choose({"DIV", "CONV"});
  if (test && d.remaining() > 1) {
    d.source(Type::Integer);
  } else {
    d.operation.sources[0].flip = all_lanes;
  }
  d.operation.fields[0] = take_target(d);
  if (test) return *test == 0 ? branch_on_convergence<false> : branch_on_convergence<true>;
  if (d.take("U")) return d.take("ANY") ? branch_together<true> : branch_together<false>;
  return branch;
}

/// One way of a branch that has many: the lanes that are still to be dealt with stay active.
void send(Paths& paths, LaneMask lanes, std::uint32_t target) {
  if (lanes == paths.active) {
    paths.next = target;
  } else {
    paths.park({lanes, target});
  }
}

/// Goes to the sum of a 64-bit source and a fixed address.
void jump(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext& w = WarpContext::of(r);
  const Program& program = w.block->grid().program();
  const auto base = op.form<std::uint64_t>();
  const auto go = [&](LaneMask group, std::uint64_t address) {
    if (address - first_system_function < system_functions.size()) {
      call_system_function(w, op, group, address - first_system_function);
      return;
    }
    const auto target = program.index_at(address);
    if (!target) {
      w.fault(Fault::Kind::InvalidProgramCounter, op, std::countr_zero(group), "invalid program counter",
              fmt::format("there is no instruction at {:#x}", address));
    }
    send(w.paths, group, *target);
  };
  const Row* offsets = r[op.sources[0]];
  for_each_group(taking_part(r, op, lanes), [&](int lane) { return base + wide_value(offsets, lane); }, go);
}

Handler decode_indexed_branch(Decoder& d) {
  begin_control(d);
  d.source(Type::Bits, 2);
  const std::int64_t offset = d.remaining() > 0 ? d.number(INT32_MIN, INT32_MAX) : 0;
  const bool relative = d.opcode().starts_with("BRX");
  d.operation.set_form<std::uint64_t>(offset +
                                      (relative ? d.layout().instruction_address + Module::instruction_bytes : 0));
  return jump;
}

/// CALL and RET are plain jumps: the code itself keeps the return address in a register.
Handler decode_call(Decoder& d) {
  begin_control(d);
  const bool calls = d.opcode() == "CALL";
  const bool absolute = d.choose({"REL", "ABS"}) == 1;
  d.take(calls ? "NOINC" : "NODEC");
  const bool indirect = d.peek().is_register() || d.next_is(Operand::Kind::Constant);
  if (indirect) d.source(Type::Bits, 2);
  std::uint64_t base = 0;
  if (!indirect || !absolute) {
    base = d.remaining() > 0 ? take_code_address(d) : d.layout().section_address;
  } else if (d.remaining() > 0) {
    base = d.number(INT32_MIN, INT32_MAX);
  }
  if (!indirect && base - first_system_function >= system_functions.size()) {
    d.operation.fields[0] = index_of_target(d, base);
    return branch;
  }
  d.operation.set_form(base);
  if (calls && (absolute || !indirect)) decode_system_call(d);
  return jump;
}

void load_address(Registers& r, const Operation& op, LaneMask lanes) {
  for_each_lane(lanes, [&](int lane) { set_wide_value(r.result(op), lane, op.form<std::uint64_t>()); });
}

Handler decode_load_address(Decoder& d) {
  d.traits.work = Work::Alu;
  d.result(2);
  d.operation.set_form(d.remaining() > 0 ? take_code_address(d) : d.layout().instruction_address);
  return load_address;
}

void exit_lanes(Registers& r, const Operation& op, LaneMask lanes) {
  lanes = taking_part(r, op, lanes);
  if (lanes == 0) return;
  WarpContext::of(r).paths.exit(lanes);
  WarpContext::of(r).reschedule(op);
}

void yield(Registers& r, const Operation& op, LaneMask lanes) {
  if (taking_part(r, op, lanes) != 0) WarpContext::of(r).yield(op);
}

template <Handler Run>
Handler decode_plain_control(Decoder& d) {
  begin_control(d);
  return Run;
}

void join_barrier(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext::of(r).paths.members[op.fields[0]] |= taking_part(r, op, lanes);
}

void leave_barrier(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext::of(r).paths.members[op.fields[0]] &= ~taking_part(r, op, lanes);
}

void wait_at_barrier(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext& w = WarpContext::of(r);
  w.paths.converge(taking_part(r, op, lanes), op.fields[0]);
  if (w.paths.active == 0) w.reschedule(op);
}

template <Handler Run>
Handler decode_convergence(Decoder& d) {
  begin_control(d);
  d.operation.fields[0] = take_convergence_barrier(d);
  d.traits.reconverges = Run == wait_at_barrier;
  if (Run == join_barrier && d.remaining() > 0) take_target(d);  // Where the paths should meet: only a hint.
  return Run;
}

void save_barrier(Registers& r, const Operation& op, LaneMask lanes) {
  LaneMask& members = WarpContext::of(r).paths.members[op.fields[0]];
  for_each_lane(lanes, [&](int lane) { (*r.result(op))[lane] = members; });
  if (lanes != 0 && op.fields[1] != 0) members = 0;
}

void restore_barrier(Registers& r, const Operation& op, LaneMask lanes) {
  if (lanes != 0) WarpContext::of(r).paths.members[op.fields[0]] = (*r[op.sources[0]])[std::countr_zero(lanes)];
}

Handler decode_barrier_move(Decoder& d) {
  d.traits.work = Work::Branch;
  d.require({"32"});
  if (d.next_is(Operand::Kind::Register)) {
    d.result();
    d.operation.fields = {take_convergence_barrier(d), d.take("CLEAR")};
    return save_barrier;
  }
  d.operation.fields[0] = take_convergence_barrier(d);
  d.source();
  return restore_barrier;
}

Source return_address(Decoder& d, unsigned word) {
  return {static_cast<std::uint32_t>((d.layout().return_address_row() + word) * sizeof(Row)), Source::RegisterFile};
}

void sync_warp(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext& w = WarpContext::of(r);
  const auto how = static_cast<Paths::Wait>(op.fields[0]);
  const Row& masks = *r[op.sources[0]];
  lanes = taking_part(r, op, lanes);
  if (how == Paths::Wait::Collective) for_each_lane(lanes, [&](int lane) { (*r.result(op))[lane] = op.fields[1]; });
  if (how == Paths::Wait::Sync) {
    if (lanes == w.paths.live) return;
    LaneMask named = 0;
    for_each_lane(lanes, [&](int lane) { named |= masks[lane] ^ op.sources[0].flip; });
    if ((named & w.paths.live & ~lanes) == 0) return;
  }
  for_each_group(
      lanes, [&](int lane) { return (masks[lane] ^ op.sources[0].flip); },
      [&](LaneMask group, LaneMask members) { w.paths.park({group, w.paths.next, how, members}); });
  w.reschedule(op);
}

Handler decode_warp_sync(Decoder& d) {
  begin_control(d);
  const auto how = static_cast<Paths::Wait>(static_cast<unsigned>(Paths::Wait::Sync) +
                                            d.choose({"", "EXCLUSIVE", "COLLECTIVE"}).value_or(0));
  d.operation.fields[0] = static_cast<std::uint32_t>(how);
  if (d.take("ALL")) {
    d.operation.sources[0].flip = all_lanes;
  } else {
    d.source(Type::Integer);
  }
  if (how == Paths::Wait::Collective) {
    d.operation.fields[1] = take_target(d);
    d.operation.result = return_address(d, 0).offset;
  }
  return sync_warp;
}

/// Each lane goes back to the place that its own WARPSYNC.COLLECTIVE named.
void end_collective(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext& w = WarpContext::of(r);
  const Row& targets = *r[op.sources[0]];
  const size_t last = w.block->grid().program().operations.size() - 1;
  for_each_group(
      lanes, [&](int lane) { return targets[lane]; },
      [&](LaneMask group, size_t target) { send(w.paths, group, std::min(target, last)); });
}

Handler decode_end_collective(Decoder& d) {
  d.traits.work = Work::Branch;
  d.operation.sources[0] = return_address(d, 0);
  return end_collective;
}

void copy_lanes(Registers& r, const Operation& op, LaneMask lanes) {
  for_each_lane(lanes, [&](int lane) { (*r.result(op))[lane] = (*r[op.sources[0]])[lane]; });
}

/// Compilers use the return address as two spare registers.
Handler decode_return_address_move(Decoder& d) {
  d.traits.work = Work::Branch;
  d.require({"32"});
  const auto take_half = [&] { return d.take_name("RPC.HI") ? 1 : d.take_name("RPC.LO") ? 0 : -1; };
  if (const int written = take_half(); written >= 0) {
    d.operation.result = return_address(d, written).offset;
    d.source();
    return copy_lanes;
  }
  d.result();
  const int read = take_half();
  if (read < 0) Decoder::refuse("expected Rpc.LO or Rpc.HI");
  d.operation.sources[0] = return_address(d, read);
  return copy_lanes;
}

void sleep_lanes(Registers& r, const Operation& op, LaneMask lanes) {
  constexpr std::uint32_t longest = 1'000'000;
  WarpContext& w = WarpContext::of(r);
  w.sleep = lanes == 0 ? 0 : std::min((*r[op.sources[0]])[std::countr_zero(lanes)], op.fields[0] != 0 ? 0 : longest);
  if (lanes != 0) w.yield(op);
}

Handler decode_sleep(Decoder& d) {
  d.traits.work = Work::Sleep;
  d.traits.timed = true;
  d.take("WARP");
  d.operation.fields[0] = d.take("SYNCS");  // An mbarrier may end this sleep at any time, so it does not last.
  d.source();
  return sleep_lanes;
}

void trap(Registers& r, const Operation& op, LaneMask lanes) {
  if (lanes != 0) WarpContext::of(r).fault(Fault::Kind::Trap, op, std::countr_zero(lanes), "trap");
}

Handler decode_trap(Decoder& d) {
  d.traits.work = Work::Branch;
  d.choose({"TRAP", "INT"});
  if (d.remaining() > 0) d.number(0, UINT32_MAX);
  return trap;
}

Handler decode_nothing(Decoder&) { return do_nothing; }

/// Signals a profiler, and there is none.
Handler decode_profiler_trigger(Decoder& d) {
  d.number(0, UINT16_MAX);
  return do_nothing;
}

}  // namespace

void do_nothing(Registers&, const Operation&, LaneMask) {}

void run_off_the_end(Registers& registers, const Operation& operation, LaneMask lanes) {
  WarpContext::of(registers).fault(Fault::Kind::InvalidProgramCounter, operation, std::countr_zero(lanes),
                                   "ran past the last instruction; a kernel ends with EXIT");
}

Opcodes control_opcodes() {
  static constexpr Opcode table[] = {
      {"BRA", decode_branch},
      {"JMP", decode_branch},
      {"BRX", decode_indexed_branch},
      {"BRXU", decode_indexed_branch},
      {"JMX", decode_indexed_branch},
      {"JMXU", decode_indexed_branch},
      {"CALL", decode_call},
      {"RET", decode_call},
      {"LEPC", decode_load_address, true},
      {"EXIT", decode_plain_control<exit_lanes>},
      {"YIELD", decode_plain_control<yield>},
      {"BSSY", decode_convergence<join_barrier>},
      {"BSYNC", decode_convergence<wait_at_barrier>},
      {"BREAK", decode_convergence<leave_barrier>},
      {"BMOV", decode_barrier_move},
      {"WARPSYNC", decode_warp_sync},
      {"ENDCOLLECTIVE", decode_end_collective},
      {"RPCMOV", decode_return_address_move},
      {"NANOSLEEP", decode_sleep},
      {"BPT", decode_trap},
      {"PMTRIG", decode_profiler_trigger},
      {"NOP", decode_nothing},
      // Errors are reported at once, and a launch never overlaps the one that it depends on.
      {"ERRBAR", decode_nothing},
      {"CGAERRBAR", decode_nothing},
      {"ACQBULK", decode_nothing},
      {"PREEXIT", decode_nothing},
  };
  return table;
}

}  // namespace warpline::isa

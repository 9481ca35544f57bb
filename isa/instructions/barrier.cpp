// Block barriers, fences and waits on the dependence counters.
#include <fmt/format.h>

#include "isa/instructions/addressing.h"
#include "isa/instructions/instructions.h"
#include "isa/listing/text.h"
#include "isa/warp_context.h"

namespace warpline::isa {
namespace {

struct BarrierForm {
  BarrierRequest::Kind kind = BarrierRequest::Kind::Sync;
  std::uint8_t count_shift = 0;  ///< 16 where one register holds both the barrier's number and its count
};

void arrive_at_barrier(Registers& r, const Operation& op, LaneMask lanes) {
  if (lanes == 0) return;
  WarpContext& w = WarpContext::of(r);
  const auto form = op.form<BarrierForm>();
  const int first = std::countr_zero(lanes);
  const std::uint32_t threads = (*r[op.sources[1]])[first] >> form.count_shift & 0xfff;
  if (threads % warp_size != 0) {
    w.fault(Fault::Kind::IllegalInstruction, op, first, "illegal instruction",
            fmt::format("a barrier's thread count must be a multiple of 32, not {}", threads));
  }
  BarrierRequest& request = w.request;
  if (!w.paths.any_at_block_barrier()) request = {};
  request.kind = form.kind;
  request.barrier = (*r[op.sources[0]])[first] % Block::barriers;
  request.warps = threads / warp_size;
  request.instruction = w.index_of(op);
  if (form.kind > BarrierRequest::Kind::Arrive) {
    request.ayes += count_lanes(lanes & r[op.predicates[0]]);
    request.noes += count_lanes(lanes & ~r[op.predicates[0]]);
  }
  if (lanes == w.paths.live) {
    w.paths.state = WarpState::AtBarrier;
  } else {
    w.paths.park({lanes, w.paths.next, Paths::Wait::BlockBarrier});
    w.reschedule(op);
  }
}

Handler decode_barrier(Decoder& d) {
  d.traits.work = Work::Barrier;
  d.take("DEFER_BLOCKING");
  BarrierForm form;
  const unsigned kind = d.choose({"SYNC", "ARV", "RED"}).value_or(0);
  form.kind = static_cast<BarrierRequest::Kind>(kind < 2 ? kind : kind + d.require({"POPC", "AND", "OR"}));
  if (d.next_is(Operand::Kind::Number) && static_cast<std::uint64_t>(d.peek().value.value_or(0)) >= Block::barriers) {
    Decoder::refuse("a block has barriers 0 to 15");
  }
  const Source barrier = d.source();
  if (d.remaining() > 0 && !d.next_is_predicate()) {
    const Source count = d.source();
    if (count.table == Source::RegisterFile && barrier.table == count.table && barrier.offset == count.offset) {
      form.count_shift = 16;
    }
  }
  if (kind == 2) d.predicate();
  d.operation.set_form(form);
  return arrive_at_barrier;
}

void read_barrier_result(Registers& r, const Operation& op, LaneMask lanes) {
  const std::uint32_t result = WarpContext::of(r).barrier_result;
  for_each_lane(lanes, [&](int lane) { (*r.result(op))[lane] = result; });
  r.set_predicate(op.predicate_results[0], result != 0 ? all_lanes : 0, lanes);
}

Handler decode_barrier_result(Decoder& d) {
  d.traits.work = Work::SpecialRegister;
  d.traits.reads_outside_memory = true;
  d.require({"RESULT"});
  d.result();
  if (d.next_is_predicate()) d.predicate_result();
  return read_barrier_result;
}

// Memory is one coherent array here, so fences and cache controls only matter to the timing model.

Handler decode_memory_barrier(Decoder& d) {
  d.traits.work = Work::Fence;
  d.traits.timed = true;
  d.choose({"SC", "ALL", "MMIO"});
  d.traits.scope = d.require({"CTA", "SM", "GPU", "VC", "SYS"}) < 2 ? Scope::Block : Scope::Device;
  return do_nothing;
}

Handler decode_proxy_fence(Decoder& d) {
  d.require({"VIEW"});
  d.require({"ASYNC"});
  d.choose({"S", "G"});
  return do_nothing;
}

Handler decode_cache_control(Decoder& d) {
  d.take("E");
  d.choose({"D", "U", "C", "I"});
  if (d.require({"IVALL", "PF1", "PF2", "IV", "WB", "RS", "RML2", "DML2", "PML2"}) == 0) {
    d.traits.work = Work::Invalidate;
    d.traits.timed = true;
  } else {
    take_address(d, d.opcode() == "CCTL" ? Space::Global : Space::Shared);
  }
  return do_nothing;
}

Handler decode_bulk_prefetch(Decoder& d) {
  d.require({"L2"});
  take_address(d, Space::Global);
  d.source();
  return do_nothing;
}

Handler decode_counter_wait(Decoder& d) {
  const auto counter = [](std::string_view digits) {
    const auto number = parse_integer(trim(digits)).value_or(-1);
    if (number < 0 || number >= Control::counters) Decoder::refuse("the counters are SB0 to SB5");
    return static_cast<std::uint8_t>(number);
  };
  CounterWait wait{.limit = 63};
  if (d.take("LE")) {
    const std::string name = d.take_operand().text;
    wait.counter = counter(name.starts_with("SB") ? name.substr(2) : "");
    wait.limit = d.number(0, 63);
  }
  if (d.remaining() > 0 && d.peek().text.starts_with('{')) {
    const std::string list = d.take_operand().text.substr(1);
    std::string_view rest = list;
    for (rest = take_until(rest, '}'); !rest.empty();) wait.zero_mask |= 1U << counter(take_until(rest, ','));
  }
  d.traits.counter_wait = wait;
  return do_nothing;
}

}  // namespace

Opcodes barrier_opcodes() {
  static constexpr Opcode table[] = {
      {"BAR", decode_barrier},         {"B2R", decode_barrier_result},   {"MEMBAR", decode_memory_barrier},
      {"FENCE", decode_proxy_fence},   {"CCTL", decode_cache_control},   {"CCTLL", decode_cache_control},
      {"DEPBAR", decode_counter_wait}, {"UBLKPF", decode_bulk_prefetch},
  };
  return table;
}

}  // namespace warpline::isa

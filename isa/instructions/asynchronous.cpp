// cp.async, bulk copies and mbarriers. A copy is done when it is issued, the earliest moment that is legal; the timing
// model makes the warp wait for it.
#include <cstring>

#include "isa/instructions/addressing.h"
#include "isa/instructions/instructions.h"

namespace warpline::isa {
namespace {

struct CopyForm {
  AddressForm to, from;
  std::uint8_t bytes = 0;
  bool zero_fill = false;
};

void copy_to_shared(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext& w = WarpContext::of(r);
  const auto form = op.form<CopyForm>();
  OrderedAccess to, from;
  locate_lanes(w, op, {form.to, Space::Shared, form.bytes, MemoryForm::Verb::Write}, lanes, to);
  const LaneMask reading = lanes & r[op.predicates[0]];
  std::array<std::uint8_t, warp_size> sizes{};
  const bool whole = reading != 0 && locate_together(w, op, {form.from, Space::Global, form.bytes}, reading, from);
  for_each_lane(reading, [&](int lane) {
    sizes[lane] = form.bytes;
    if (whole) return;
    // The low bits of the address give the number of bytes to fill with zeros.
    const std::uint64_t address = address_in_lane(r, op, form.from, lane);
    const unsigned zeros = form.zero_fill ? address % form.bytes : 0;
    sizes[lane] -= zeros;
    if (zeros == 0) return locate_lane(w, op, {.space = Space::Global, .bytes = form.bytes}, lane, address, from);
    locate_lane(w, op, {.space = Space::Global, .bytes = 1}, lane, address - zeros + sizes[lane] - 1, from);
    locate_lane(w, op, {.space = Space::Global, .bytes = 1}, lane, address - zeros, from);
  });
  settle_queue(w, form.bytes);
  for_each_lane(lanes, [&](int lane) {
    if (sizes[lane] == 16) return static_cast<void>(std::memcpy(to.places[lane], from.places[lane], 16));
    std::memset(to.places[lane], 0, form.bytes);
    if (sizes[lane] != 0) std::memcpy(to.places[lane], from.places[lane], sizes[lane]);
  });
}

Handler decode_copy_to_shared(Decoder& d) {
  MemoryForm source{.space = Space::Global};
  take_size(d, source);
  take_ordering(d, source);
  d.traits.bypasses_l1 = d.take("BYPASS");
  finish_memory_form(d, source, Work::AsyncCopy);
  d.operation.set_form(
      CopyForm{take_address(d, Space::Shared), take_address(d, Space::Global), source.bytes, d.take("ZFILL")});
  if (d.next_is_predicate()) d.predicate();
  return copy_to_shared;
}

Handler decode_commit(Decoder& d) {
  d.traits.work = Work::AsyncCommit;
  return do_nothing;
}

/// An sm_90 mbarrier, as the compiled code that initialises and reads it lays it out. Counts are kept negated.
struct Mbarrier {
  std::uint64_t : 1;
  std::uint64_t expected : 20;
  std::uint64_t transactions : 21;
  std::uint64_t : 1;
  std::uint64_t pending : 20;
  std::uint64_t phase : 1;
};

/// Gives the state from before.
Mbarrier update_mbarrier(std::byte* place, std::uint32_t arrivals, std::uint32_t transactions, bool drop = false) {
  Mbarrier before{};
  std::memcpy(&before, place, sizeof before);
  Mbarrier after = before;
  if (drop) after.expected += arrivals;
  after.transactions += transactions;
  after.pending += arrivals;
  if (after.pending == 0 && after.transactions == 0) {
    after.phase ^= 1;
    after.pending = after.expected;
  }
  std::memcpy(place, &after, sizeof after);
  return before;
}

/// How many arrivals (A) and bytes of transactions (T) an instruction adds: none, one, its register (R), or minus that
/// (X).
enum class MbarrierMode : std::uint8_t { A1TR, A1T0, A0T1, A0TR, A0TX, ART0, CompleteOne };

void perform_arrival(const OrderedAccess& access, LaneMask lanes) {
  const auto form = access.operation->form<MemoryForm>();
  for_each_lane(lanes, [&](int lane) {
    const std::uint32_t count = access.operand(0, lane)[0];
    const std::pair<std::uint32_t, std::uint32_t> changes[] = {{1, count},  {1, 0},     {0, 1},  {0, count},
                                                               {0, -count}, {count, 0}, {0, ~0U}};
    const auto [arrivals, transactions] = changes[form.mode];
    const Mbarrier before = update_mbarrier(access.places[lane], arrivals, transactions, form.type != 0);
    // Code that sees other lanes in the low word corrects for their arrivals; here each lane has already seen them.
    access.give(lane, {0, static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(before) >> 32)});
  });
}

void arrive(Registers& r, const Operation& op, LaneMask lanes) {
  access_by_lane(WarpContext::of(r), op, lanes, perform_arrival);
}

void exchange_mbarrier(Registers& r, const Operation& op, LaneMask lanes) {
  OrderedAccess access;
  locate_lanes(WarpContext::of(r), op, op.form<MemoryForm>(), lanes & -lanes, access);
  for_each_lane(access.lanes, [&](int lane) {
    std::uint64_t old = 0;
    const std::uint64_t value = wide_value(r[op.sources[first_data_source]], lane);
    access.read(lane, &old);
    access.write(lane, &value);
    for_each_lane(all_lanes, [&](int each) { set_wide_value(r.result(op), each, old); });
  });
}

void check_phase(Registers& r, const Operation& op, LaneMask lanes) {
  WarpContext& w = WarpContext::of(r);
  OrderedAccess access;
  locate_lanes(w, op, op.form<MemoryForm>(), lanes, access);
  LaneMask passed = 0;
  for_each_lane(lanes, [&](int lane) {
    Mbarrier barrier{};
    access.read(lane, &barrier);
    passed |= LaneMask{barrier.phase != (*r[op.sources[first_data_source]])[lane] >> 31} << lane;
  });
  r.set_predicate(op.predicate_results[0], passed, lanes);
  if (passed != lanes) w.yield(op);
}

constexpr MemoryForm mbarrier_form{
    .space = Space::Shared, .bytes = 8, .verb = MemoryForm::Verb::Atomic, .result_words = 2};

Handler decode_mbarrier(Decoder& d) {
  MemoryForm form = mbarrier_form;
  const unsigned kind = d.require({"EXCH", "ARRIVE", "PHASECHK", "CCTL"});
  if (kind == 3) {
    if (d.require({"IV", "IVALL"}) == 0) take_address(d, Space::Shared);
    return do_nothing;
  }
  d.require({"64", "TRANS64"});
  if (kind == 0) {
    d.uniform_result(2);
  } else if (kind == 1) {
    d.take("RED");
    d.take("TMASK");
    form.type = d.take("OPTOUT");
    form.mode = d.choose({"A1TR", "A1T0", "A0T1", "A0TR", "A0TX", "ART0"}).value_or(0);
    form.operand_words = 1;
    d.result(2);
  } else {
    d.take("TRYWAIT");
    d.traits.polls_mbarrier = true;
    d.predicate_result();
  }
  form.address = take_address(d, Space::Shared);
  d.source(Type::Bits, kind == 0 ? 2 : 1);
  d.traits.scope = Scope::Block;
  finish_memory_form(d, form, Work::Atomic);
  return kind == 0 ? exchange_mbarrier : kind == 1 ? arrive : check_phase;
}

/// Arrives on behalf of the thread's earlier copies.
Handler decode_arrive_after_copies(Decoder& d) {
  MemoryForm form = mbarrier_form;
  d.require({"LDGSTSBAR"});
  d.require({"64"});
  const auto counts = d.choose({"ARVCNT", "TRANSCNT"});
  form.mode = static_cast<std::uint8_t>(counts == 0 ? MbarrierMode::A1T0 : MbarrierMode::CompleteOne);
  const Handler handler = counts ? arrive : arrive_at_sm80_mbarrier(form);
  form.address = take_address(d, Space::Shared);
  d.traits.scope = Scope::Block;
  d.traits.follows_copies = true;
  finish_memory_form(d, form, Work::Atomic);
  return handler;
}

/// The sources are the shared address with the mbarrier's after it, the global address, and the size in 16-byte units.
template <bool ToShared>
void copy_bulk(Registers& r, const Operation& op, LaneMask lanes) {
  constexpr unsigned unit = 16;
  WarpContext& w = WarpContext::of(r);
  w.accessed.clear();
  if (lanes == 0) return;
  const int lane = std::countr_zero(lanes);
  const Row* shared = r[op.sources[ToShared ? 0 : 1]];
  const std::uint64_t global = wide_value(r[op.sources[ToShared ? 1 : 0]], lane);
  const std::uint32_t bytes = ((*r[op.sources[2]])[lane] & 0xffff) * unit;
  const auto place = [&](Space space, std::uint8_t size, bool writes, std::uint64_t address) {
    OrderedAccess access;
    locate_lane(w, op, {{}, space, size, writes ? MemoryForm::Verb::Write : MemoryForm::Verb::Read}, lane, address,
                access);
    return access.places[lane];
  };
  Access record{
      .global_lanes = bytes != 0, .shared_lanes = ToShared, .offset = {shared[ToShared][lane]}, .bulk_bytes = bytes};
  for (std::uint32_t at = 0; at < bytes; at += unit) {
    std::byte* near = place(Space::Shared, unit, ToShared, std::uint64_t{shared[0][lane]} + at);
    std::byte* far = place(Space::Global, unit, !ToShared, global + at);
    settle_queue(w, unit);
    std::memcpy(ToShared ? near : far, ToShared ? far : near, unit);
    if (at == 0) record.physical[0] = w.accessed.physical[lane];
  }
  if (ToShared) update_mbarrier(place(Space::Shared, 8, true, shared[1][lane]), 0, -bytes);
  w.accessed = record;
}

Handler decode_copy_bulk(Decoder& d) {
  const bool to_shared = d.require({"G", "S"}) == 1;
  if (d.require({"G", "S"}) == unsigned{to_shared}) Decoder::refuse("thread block clusters are not supported");
  for (const bool is_shared : {to_shared, !to_shared}) {
    const Operand address = d.take_operand();
    if (address.terms.size() != 1 || address.value != 0) Decoder::refuse("expected an address such as [UR4]");
    d.add_source(address.terms[0], Type::Bits, is_shared && !to_shared ? 1 : 2);
  }
  d.source();
  if (d.remaining() > 0 && d.peek().descriptor) d.take_operand();  // a cache hint
  finish_memory_form(d, {.space = Space::Global, .bytes = 16}, Work::AsyncCopy);
  d.traits.timed = d.traits.bypasses_l1 = d.traits.is_bulk = true;
  d.traits.follows_copies = to_shared;
  d.traits.copies_out = !to_shared;
  return to_shared ? copy_bulk<true> : copy_bulk<false>;
}

}  // namespace

Opcodes asynchronous_opcodes() {
  static constexpr Opcode table[] = {
      {"LDGSTS", decode_copy_to_shared},       {"LDGDEPBAR", decode_commit}, {"SYNCS", decode_mbarrier},
      {"ARRIVES", decode_arrive_after_copies}, {"UBLKCP", decode_copy_bulk}, {"UTMACMDFLUSH", decode_commit},
  };
  return table;
}

}  // namespace warpline::isa

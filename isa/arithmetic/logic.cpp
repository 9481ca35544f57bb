// Moves, selections, Boolean functions and shifts, on registers and predicates.
#include <utility>

#include "isa/arithmetic/arithmetic.h"
#include "isa/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/arithmetic/logic.cpp"
#include <hwy/foreach_target.h>

#include "isa/arithmetic/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

Handler decode_mov(Decoder& d) {
  d.traits.work = Work::Alu;
  d.result();
  d.skip_slot();
  d.source();
  return copy_source<0>;
}

void select(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]);
  const LaneMask first = r[op.predicates[0]];
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return choose(to_mask(first, lane), a(lane), b(lane)); });
}

Handler decode_sel(Decoder& d) {
  d.traits.work = Work::Alu;
  d.result();
  d.source();
  d.source();
  d.predicate();
  return select;
}

/// A Boolean function of three inputs as an exclusive or of their products: a mask for each product, by the inputs in
/// it (a is 4, b is 2, c is 1). That is fewer operations than a look-up in the truth table.
struct Polynomial {
  std::array<std::uint32_t, 8> terms;

  constexpr explicit Polynomial(unsigned table = 0) : terms() {
    table ^= table << 1 & 0xaa;
    table ^= table << 2 & 0xcc;
    table ^= table << 4 & 0xf0;
    for (unsigned term = 0; term < 8; ++term) terms[term] = mask_if(table >> term & 1);
  }

  template <class Bits>
  HWY_INLINE Bits operator()(Bits a, Bits b, Bits c, auto widen) const {
    const auto of_c = [&](int at) HWY_ATTR { return widen(terms[at]) ^ (widen(terms[at + 1]) & c); };
    return of_c(0) ^ (of_c(2) & b) ^ ((of_c(4) ^ (of_c(6) & b)) & a);
  }
};

constexpr auto polynomials = [] {
  std::array<Polynomial, 256> all;
  for (unsigned table = 0; table < all.size(); ++table) all[table] = Polynomial(table);
  return all;
}();

template <bool Tested>
void logic(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]), c = plain(r, op.sources[2]);
  const Polynomial& function = polynomials[op.fields[0]];
  LaneMask nonzero = 0;
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    const Words value = function(a(lane), b(lane), c(lane), [](std::uint32_t term) HWY_ATTR { return splat(term); });
    if constexpr (Tested) nonzero |= to_lanes(value != splat(0), lane);
    return value;
  });
  if constexpr (Tested) {
    const LaneMask other = r[op.predicates[0]];
    r.set_predicate(op.predicate_results[0], op.fields[1] != 0 ? nonzero & other : nonzero | other, lanes);
  }
}

Handler decode_lop3(Decoder& d) {
  d.traits.work = Work::Alu;
  d.require({"LUT"});
  const bool tested = take_predicate_results(d, 1);
  d.result();
  for (int input = 0; input < 3; ++input) d.source();
  d.operation.fields = {static_cast<std::uint32_t>(d.number(0, 255)), d.take("PAND")};
  if (d.remaining() > 0) {
    d.predicate();
  } else {
    d.operation.predicates[0] = never;
  }
  return tested ? logic<true> : logic<false>;
}

struct PredicateLogic {
  std::array<std::uint8_t, 2> tables;
  std::array<bool, 3> is_sign;  ///< the input is a register's sign bit
};

template <bool ReadsSigns>
void predicate_logic(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<PredicateLogic>();
  std::array<LaneMask, 3> in{};

#pragma GCC unroll 3
  for (int input = 0, source = 0, predicate = 0; input < 3; ++input) {
    if (ReadsSigns && s.is_sign[input]) {
      const auto value = plain(r, op.sources[source++]);
      in[input] = lanes_where([&](int lane) HWY_ATTR { return hn::TestBit(value(lane), splat(sign_bit)); });
    } else {
      in[input] = r[op.predicates[predicate++]];
    }
  }
  for (int result = 0; result < (op.predicate_results[1] == Predicate::discarded ? 1 : 2); ++result)
    r.set_predicate(op.predicate_results[result],
                    polynomials[s.tables[result]](in[0], in[1], in[2], [](LaneMask term) { return term; }), lanes);
}

Handler decode_plop3(Decoder& d) {
  d.traits.work = Work::Alu;
  d.require({"LUT"});
  d.predicate_result();
  d.predicate_result();
  PredicateLogic s{};
  for (bool& is_sign : s.is_sign) {
    is_sign = d.choose_suffix({"SIGN"}).has_value();
    if (is_sign) {
      d.source();
    } else {
      d.predicate();
    }
  }
  for (std::uint8_t& table : s.tables) table = d.number(0, 255);
  d.operation.set_form(s);
  return s.is_sign == std::array<bool, 3>{} ? predicate_logic<false> : predicate_logic<true>;
}

/// Which predicates P2R or R2P moves, and to or from which byte.
struct PredicateByte {
  unsigned first, mask, shift;
};

PredicateByte take_predicate_byte(Decoder& d, unsigned byte, std::vector<RegisterId>& record) {
  const PredicateByte s{d.uniform() ? Predicate::first_uniform : 0U,
                        static_cast<unsigned>(d.remaining() > 0 ? d.number(0, 255) : 255) & 0x7f, 8 * byte};
  for_each_lane(s.mask, [&](int bit) { record.push_back(first_predicate + s.first + bit); });
  return s;
}

void take_all_predicates(Decoder& d) {
  if (!d.take_name(d.uniform() ? "UPR" : "PR")) Decoder::refuse(d.uniform() ? "expected UPR" : "expected PR");
}

void pack_predicates(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<PredicateByte>();
  const auto rest = plain(r, op.sources[0]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    Words value = rest(lane) & splat(~(s.mask << s.shift));
    for_each_lane(s.mask, [&](int bit) HWY_ATTR {
      value = value | hn::IfThenElseZero(to_mask(r.predicates[s.first + bit], lane), splat(1U << (s.shift + bit)));
    });
    return value;
  });
}

Handler decode_p2r(Decoder& d) {
  d.traits.work = Work::Alu;
  d.result();
  take_all_predicates(d);
  d.source();
  d.operation.set_form(take_predicate_byte(d, d.choose({"B0", "B1", "B2", "B3"}).value_or(0), d.traits.reads));
  return pack_predicates;
}

void unpack_predicates(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<PredicateByte>();
  const auto value = plain(r, op.sources[0]);
  for_each_lane(s.mask, [&](int bit) HWY_ATTR {
    const auto is_set = [&](int lane) HWY_ATTR { return hn::TestBit(value(lane), splat(1U << (s.shift + bit))); };
    r.set_predicate(s.first + bit, lanes_where(is_set), lanes);
  });
}

Handler decode_r2p(Decoder& d) {
  d.traits.work = Work::Alu;
  take_all_predicates(d);
  const unsigned byte = d.choose_suffix({"B0", "B1", "B2", "B3"}).value_or(0);
  d.source();
  d.operation.set_form(take_predicate_byte(d, byte, d.traits.writes));
  return unpack_predicates;
}

/// The uniform twins whose names are not "U" and the opcode.
template <Handler (*Decode)(Decoder&)>
Handler on_uniform_datapath(Decoder& d) {
  d.operation.whole_warp = -1;
  const Handler handler = Decode(d);
  d.traits.work = Work::Uniform;
  return handler;
}

struct FunnelShift {
  std::uint32_t count_mask, count_limit;
  std::uint32_t first_bit;  ///< of the word that is kept: 0 or 32
  std::uint32_t sign;       ///< all ones if the sign shifts in
};

/// SHF shifts the pair (c, a) by b and keeps one word: a window on the pair, which may reach past either end.
template <bool Left>
void funnel_shift(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<FunnelShift>();
  const auto low = plain(r, op.sources[0]), count = plain(r, op.sources[1]), high = plain(r, op.sources[2]);
  const auto window = [](Words word, Words from) HWY_ATTR {
    const Words back = splat(0) - from, limit = splat(32), mask = splat(31);
    return hn::IfThenElseZero(from < limit, word >> (from & mask)) |
           hn::IfThenElseZero(back < limit, word << (back & mask));
  };
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    const Words n = hn::Min(count(lane) & splat(s.count_mask), splat(s.count_limit));
    const Words from = Left ? splat(s.first_bit) - n : splat(s.first_bit) + n;
    const Words fill = Left ? splat(0) : sign_fill(high(lane)) & splat(s.sign);
    return (window(low(lane) ^ fill, from) | window(high(lane) ^ fill, from - splat(32))) ^ fill;
  });
}

/// The same for a fixed count, which most shifts have: a moves down and c fills in from above.
template <bool Signed>
void fixed_shift(Registers& r, const Operation& op, LaneMask lanes) {
  const auto low = plain(r, op.sources[0]), high = plain(r, op.sources[2]);
  const int down = static_cast<int>(op.fields[0]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    if constexpr (Signed) return words(hn::ShiftRightSame(ints(low(lane)), down));
    return hn::ShiftRightSame(low(lane), down) | hn::ShiftLeftSame(high(lane), 32 - down);
  });
}

/// Renames the sources so that the window starts within the first.
Handler fix_shift(Operation& op, int from, bool is_signed) {
  Source &low = op.sources[0], &high = op.sources[2];
  if (from < 0) high = std::exchange(low, {});
  if (from > 32) low = std::exchange(high, {});
  op.fields[0] = from & 31;
  return is_signed && from > 32 ? fixed_shift<true> : fixed_shift<false>;
}

Handler decode_shf(Decoder& d) {
  d.traits.work = Work::Alu;
  const bool left = d.require({"R", "L"}) == 1;
  const unsigned type = d.require({"U32", "S32", "U64", "S64"}), width = type < 2 ? 32 : 64;
  const FunnelShift s{d.take("W") ? width - 1 : ~0U, width, d.take("HI") ? 32U : 0U, mask_if(type % 2 == 1)};
  d.operation.set_form(s);
  d.result();
  d.source();
  const std::int64_t count = d.next_is(Operand::Kind::Number) ? d.peek().value.value_or(0) : 0;
  d.source();
  d.source();
  if (count > 0 && count < 32)
    return fix_shift(d.operation, static_cast<int>(s.first_bit + (left ? -count : count)), s.sign != 0);
  return left ? funnel_shift<true> : funnel_shift<false>;
}

/// Each nibble of the selector picks a byte of the pair (c, a), or with its top bit that byte's sign.
HWY_INLINE Words permute_bytes(Words a, Words selector, Words c) {
  Words result = splat(0);
#pragma GCC unroll 4
  for (int byte = 0; byte < 4; ++byte) {
    const Words nibble = hn::ShiftRightSame(selector, 4 * byte);
    const Words top = choose(hn::TestBit(nibble, splat(4)), c, a) << hn::ShiftLeft<3>(hn::AndNot(nibble, splat(3)));
    const Words picked = choose(hn::TestBit(nibble, splat(8)), sign_fill(top), top);
    result = hn::ShiftRight<8>(result) | (picked & splat(0xff00'0000));
  }
  return result;
}

void permute(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]), c = plain(r, op.sources[2]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return permute_bytes(a(lane), b(lane), c(lane)); });
}

/// The same for a fixed selector without signs: a byte shuffle of each source.
void fixed_permute(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = plain(r, op.sources[0]), c = plain(r, op.sources[2]);
  const Words bytes = splat(op.fields[0]) + (hn::Iota(u32, 0) & splat(3)) * splat(0x0404'0404),
              from_c = splat(op.fields[1]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    return hn::AndNot(from_c, hn::TableLookupBytes(a(lane), bytes)) | (from_c & hn::TableLookupBytes(c(lane), bytes));
  });
}

/// In a named mode, the low two bits of b choose among four selectors.
void permute_by_mode(Registers& r, const Operation& op, LaneMask lanes) {
  static constexpr std::array<std::array<std::uint32_t, 4>, 6> selectors{{
      {0x3210, 0x4321, 0x5432, 0x6543},  // F4E
      {0x5670, 0x6701, 0x7012, 0x0123},  // B4E
      {0x0000, 0x1111, 0x2222, 0x3333},  // RC8
      {0x3210, 0x3211, 0x3222, 0x3333},  // ECL
      {0x0000, 0x1110, 0x2210, 0x3210},  // ECR
      {0x1010, 0x3232, 0x1010, 0x3232},  // RC16
  }};
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]), c = plain(r, op.sources[2]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    return permute_bytes(a(lane), hn::GatherIndex(u32, selectors[op.fields[0]].data(), ints(b(lane) & splat(3))),
                         c(lane));
  });
}

Handler decode_prmt(Decoder& d) {
  d.traits.work = Work::Alu;
  const auto mode = d.choose({"F4E", "B4E", "RC8", "ECL", "ECR", "RC16"});
  d.operation.fields[0] = mode.value_or(0);
  d.result();
  d.source();
  const std::int64_t selector = d.next_is(Operand::Kind::Number) ? d.peek().value.value_or(-1) : -1;
  d.source();
  d.source();
  if (mode) return permute_by_mode;
  if ((selector & 0x8888) != 0) return permute;
  for (int byte = 0; byte < 4; ++byte) {
    d.operation.fields[0] |= (selector >> 4 * byte & 3) << 8 * byte;
    d.operation.fields[1] |= (selector >> 4 * byte & 4) != 0 ? 0xffU << 8 * byte : 0;
  }
  return fixed_permute;
}

Opcodes opcodes() {
  static constexpr Opcode table[] = {
      {"MOV", decode_mov, true},
      {"SEL", decode_sel, true},
      {"LOP3", decode_lop3, true},
      {"PLOP3", decode_plop3, true},
      {"P2R", decode_p2r},
      {"R2P", decode_r2p},
      {"UP2UR", on_uniform_datapath<decode_p2r>},
      {"UR2UP", on_uniform_datapath<decode_r2p>},
      {"SHF", decode_shf, true},
      {"PRMT", decode_prmt, true},
  };
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(opcodes);
Opcodes logic_opcodes() { return HWY_DYNAMIC_DISPATCH(opcodes)(); }

}  // namespace warpline::isa
#endif

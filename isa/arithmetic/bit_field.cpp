// Counting and extracting bits, and sums over the parts of a word.
#include "isa/arithmetic/arithmetic.h"
#include "isa/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/arithmetic/bit_field.cpp"
#include <hwy/foreach_target.h>

#include "isa/arithmetic/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

/// POPC, FLO and BREV: one source, which may be inverted.
void take_counted_operands(Decoder& d) {
  d.traits.work = Work::Special;
  d.result();
  d.skip_slot();
  if (d.source(Type::Integer).negated) Decoder::refuse("the operand may be inverted (~), but not negated (-)");
}

void count_ones(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = with_signs(r, op.sources[0]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return hn::PopulationCount(a(lane)); });
}

Handler decode_popc(Decoder& d) {
  take_counted_operands(d);
  return count_ones;
}

/// The highest bit that differs from the sign, or with .SH the shift that takes it to the top; -1 if there is none.
void find_leading_one(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = with_signs(r, op.sources[0]);
  const std::uint32_t sign = op.fields[0], shift = op.fields[1];
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    const Words x = a(lane) ^ (sign_fill(a(lane)) & splat(sign));
    // With the next bit cleared, conversion cannot round up to the next exponent.
    const Words exponent = hn::ShiftRight<23>(words(hn::ConvertTo(f32, ints(hn::AndNot(hn::ShiftRight<1>(x), x)))));
    return choose(x == splat(0), splat(~0U), hn::Min(exponent - splat(127), splat(31)) ^ splat(shift));
  });
}

Handler decode_flo(Decoder& d) {
  d.operation.fields = {mask_if(!d.take("U32")), d.take("SH") ? 31U : 0U};
  take_counted_operands(d);
  return find_leading_one;
}

void reverse_bits(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = with_signs(r, op.sources[0]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    Words x = a(lane);
    std::uint32_t mask = ~0U;
    for (int shift = 16; shift > 0; shift /= 2) {
      mask ^= mask << shift;
      x = (hn::ShiftRightSame(x, shift) & splat(mask)) | hn::ShiftLeftSame(x & splat(mask), shift);
    }
    return x;
  });
}

Handler decode_brev(Decoder& d) {
  take_counted_operands(d);
  return reverse_bits;
}

/// The lowest `count` bits; the count wraps by the mask in the first field, and stops at 32.
HWY_INLINE Words ones(Words count, const Operation& op) {
  count = count & splat(op.fields[0]);
  return hn::IfThenElseZero(count < splat(32), splat(1) << (count & splat(31))) - splat(1);
}

/// b ones from bit a.
void make_mask(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return ones(b(lane), op) * (ones(a(lane), op) + splat(1)); });
}

/// The lowest b bits of a, extended.
void extend(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    const Words mask = ones(b(lane), op), sign = (mask ^ hn::ShiftRight<1>(mask)) & splat(op.fields[1]);
    return ((a(lane) & mask) ^ sign) - sign;
  });
}

void take_field_operands(Decoder& d) {
  d.traits.work = Work::Alu;
  d.operation.fields[0] = d.take("W") ? 31 : ~0U;
  d.result();
  d.source();
  d.source();
}

Handler decode_bmsk(Decoder& d) {
  take_field_operands(d);
  return make_mask;
}

Handler decode_sgxt(Decoder& d) {
  take_field_operands(d);
  d.operation.fields[1] = mask_if(!d.take("U32"));
  return extend;
}

/// Part `index` of a word that is cut into parts of `width` bits. `sign` is all ones to extend the sign.
HWY_INLINE Words part(Words word, int index, int width, std::uint32_t sign) {
  const Words top = splat(sign & 1U << (width - 1));
  return ((hn::ShiftRightSame(word, index * width) & splat(low_bits(width))) ^ top) - top;
}

struct DotProduct {
  std::uint32_t a_sign, b_sign;
  int first_byte;  ///< of b
};

/// c, plus the parts of a times bytes of b.
template <int Parts>
void dot_product(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<DotProduct>();
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]);
  const auto c = with_signs(r, op.sources[2]);
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    Words sum = c(lane) + splat(op.sources[2].negated);
#pragma GCC unroll 4
    for (int i = 0; i < Parts; ++i)
      sum = sum + part(a(lane), i, 32 / Parts, s.a_sign) * part(b(lane), s.first_byte + i, 8, s.b_sign);
    return sum;
  });
}

Handler decode_idp(Decoder& d) {
  d.traits.work = Work::IntegerMultiply;
  const bool bytes = d.require({"2A", "4A"}) == 1;
  const int first_byte = bytes ? 0 : 2 * static_cast<int>(d.require({"LO", "HI"}));
  const bool a_signed = (bytes ? d.require({"U8", "S8"}) : d.require({"U16", "S16"})) == 1;
  d.operation.set_form(DotProduct{mask_if(a_signed), mask_if(d.require({"U8", "S8"}) == 1), first_byte});
  d.result();
  d.source();
  d.source();
  d.source(Type::Integer);
  return bytes ? dot_product<4> : dot_product<2>;
}

/// |a - b| for each part: summed with c, or left in place.
template <int Parts, bool Summed>
void absolute_difference(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]), c = plain(r, op.sources[2]);
  const std::uint32_t sign = op.fields[0];
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    Words result = Summed ? c(lane) : splat(0);
    for (int i = 0; i < Parts; ++i) {
      const Words bias = splat(sign & sign_bit);
      const Words x = part(a(lane), i, 32 / Parts, sign) ^ bias, y = part(b(lane), i, 32 / Parts, sign) ^ bias;
      result = result + hn::ShiftLeftSame(hn::Max(x, y) - hn::Min(x, y), Summed ? 0 : 32 / Parts * i);
    }
    return result;
  });
}

template <int Parts>
Handler decode_vabsdiff(Decoder& d) {
  d.traits.work = Work::Alu;
  d.operation.fields[0] = mask_if(!d.take(Parts == 1 ? "U32" : "U8"));
  d.result();
  for (int input = 0; input < 3; ++input) d.source();
  return Parts == 1 || d.take("ACC") ? absolute_difference<Parts, true> : absolute_difference<Parts, false>;
}

Opcodes opcodes() {
  static constexpr Opcode table[] = {
      {"POPC", decode_popc, true},      {"FLO", decode_flo, true},         {"BREV", decode_brev, true},
      {"BMSK", decode_bmsk, true},      {"SGXT", decode_sgxt, true},       {"IDP", decode_idp},
      {"VABSDIFF", decode_vabsdiff<1>}, {"VABSDIFF4", decode_vabsdiff<4>},
  };
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(opcodes);
Opcodes bit_field_opcodes() { return HWY_DYNAMIC_DISPATCH(opcodes)(); }

}  // namespace warpline::isa
#endif

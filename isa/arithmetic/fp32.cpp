// Single-precision arithmetic.
#include "isa/arithmetic/arithmetic.h"
#include "isa/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/arithmetic/fp32.cpp"
#include <hwy/foreach_target.h>

#include "isa/arithmetic/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

struct Modifiers {
  std::uint32_t flush_below;
  float scale;  ///< of FMUL's first factor
  bool saturate;
};

/// `Modified` is false for the plain form, which most code uses.
template <Arithmetic Kind, bool Modified>
HWY_NOINLINE void compute(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<Modifiers>();
  const auto a = with_signs(r, op.sources[0]), b = with_signs(r, op.sources[1]), c = with_signs(r, op.sources[2]);
  const auto flushed = [&](Words x) HWY_ATTR { return floats(Modified ? flush(x, s.flush_below) : x); };
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    const Floats x = flushed(a(lane)), y = flushed(b(lane)), z = flushed(c(lane));
    Floats value = apply<Kind>(x, y, z);
    if constexpr (Modified) {
      // A result is flushed if it would be too small with all 24 bits, which twice the result has.
      const Floats size = hn::Abs(value), least = floats(splat(s.flush_below));
      if (HWY_UNLIKELY(!hn::AllFalse(f32, hn::And(size > hn::Zero(f32), size <= least)))) {
        const Floats twice = Kind == Arithmetic::Add ? value + value : apply<Kind>(x + x, y, z + z);
        const auto tiny = hn::And(hn::Abs(twice) < least + least, size <= least);
        value = floats(choose(tiny, words(value) & splat(sign_bit), words(value)));
      }
      if (s.saturate) value = saturate(value);
    }
    return canonical(value);
  });
}

/// FMUL.D2 and its kin. The scaled product is exact as a double, so it is rounded only once.
HWY_NOINLINE void multiply_scaled(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<Modifiers>();
  const auto a = with_signs(r, op.sources[0]), b = with_signs(r, op.sources[1]);
  Row x, y;
  write(x, all_lanes, [&](int lane) HWY_ATTR { return flush(a(lane), s.flush_below); });
  write(y, all_lanes, [&](int lane) HWY_ATTR { return flush(b(lane), s.flush_below); });
  const auto products = tabulate([&](int lane) HWY_ATTR {
    return static_cast<float>(double{s.scale} * std::bit_cast<float>(x[lane]) * std::bit_cast<float>(y[lane]));
  });
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR {
    const Floats value = hn::LoadU(f32, products.data() + lane);
    return flush(canonical(s.saturate ? saturate(value) : value), s.flush_below);
  });
}

template <Arithmetic Kind>
Handler decode_arithmetic(Decoder& d) {
  d.traits.work = Work::Fp32;
  Modifiers s{take_flush(d), 1, d.take("SAT")};
  if (Kind == Arithmetic::Multiply)
    s.scale = std::ldexp(0.125F, static_cast<int>(d.choose({"D8", "D4", "D2", "M1", "M2", "M4", "M8"}).value_or(3)));
  d.operation.set_form(s);
  d.result();
  d.source(Type::F32);
  if (Kind == Arithmetic::Add) d.skip_slot();
  d.source(Type::F32);
  if (Kind == Arithmetic::Fused) d.source(Type::F32);
  const Rounding mode = take_rounding(d);
  if (s.scale != 1) return with_rounding<multiply_scaled>(d, mode);
  return s.flush_below != 0 || s.saturate ? with_rounding<compute<Kind, true>>(d, mode)
                                          : with_rounding<compute<Kind, false>>(d, mode);
}

struct Comparison {
  Condition condition;
  std::uint32_t flush_below, truth;  ///< FSET writes `truth` or 0
};

template <bool Modified = true>
HWY_INLINE auto flushed_source(const Registers& r, const Source& source, std::uint32_t least) {
  return [value = with_signs(r, source), least](int lane)
             HWY_ATTR { return Modified ? flush(value(lane), least) : value(lane); };
}

template <bool Modified = true>
HWY_INLINE LaneMask test(const Registers& r, const Operation& op, const Comparison& s) {
  return s.condition.passes(order(f32, flushed_source<Modified>(r, op.sources[0], s.flush_below),
                                  flushed_source<Modified>(r, op.sources[1], s.flush_below)));
}

template <bool Modified>
void compare(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<Comparison>();
  const LaneMask passed = test<Modified>(r, op, s);
  s.condition.set(r, op, lanes, passed, ~passed);
}

Handler decode_fsetp(Decoder& d) {
  d.traits.work = Work::Alu;
  const Comparison s{Condition::take(d), take_flush(d)};
  d.operation.set_form(s);
  take_comparison_operands(d, Type::F32);
  return s.flush_below != 0 ? compare<true> : compare<false>;
}

void compare_to_register(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = op.form<Comparison>();
  const LaneMask passed = s.condition.combine(test(r, op, s), r[op.predicates[0]]);
  write(*r.result(op), lanes,
        [&](int lane) HWY_ATTR { return hn::IfThenElseZero(to_mask(passed, lane), splat(s.truth)); });
}

/// The operands of FSET, FSEL and FMNMX.
void take_choice_operands(Decoder& d) {
  d.traits.work = Work::Alu;
  d.result();
  d.source(Type::F32);
  d.source(Type::F32);
  d.predicate();
}

Handler decode_fset(Decoder& d) {
  d.operation.set_form(
      Comparison{Condition::take(d), take_flush(d), d.take("BF") ? std::bit_cast<std::uint32_t>(1.0F) : ~0U});
  take_choice_operands(d);
  return compare_to_register;
}

void select(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = flushed_source(r, op.sources[0], op.fields[0]), b = flushed_source(r, op.sources[1], op.fields[0]);
  const LaneMask first = r[op.predicates[0]];
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return choose(to_mask(first, lane), a(lane), b(lane)); });
}

Handler decode_fsel(Decoder& d) {
  d.operation.fields[0] = take_flush(d);
  take_choice_operands(d);
  return select;
}

struct Choice {
  std::uint32_t flush_below;
  Extremum pick;
};

template <bool Modified>
void extreme(Registers& r, const Operation& op, LaneMask lanes) {
  const auto s = Modified ? op.form<Choice>() : Choice{};
  const auto a = flushed_source<Modified>(r, op.sources[0], s.flush_below),
             b = flushed_source<Modified>(r, op.sources[1], s.flush_below);
  const LaneMask least = r[op.predicates[0]];
  write(*r.result(op), lanes, [&](int lane) HWY_ATTR { return s.pick(a(lane), b(lane), to_mask(least, lane)); });
}

Handler decode_fmnmx(Decoder& d) {
  take_choice_operands(d);
  const Choice s{take_flush(d), Extremum::take(d)};
  d.operation.set_form(s);
  return s.flush_below != 0 || s.pick.nan_wins || s.pick.xor_sign ? extreme<true> : extreme<false>;
}

/// FCHK: must a / b take the slow path? Only the exponents count; the limits were measured over all their pairs.
void check_division(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = plain(r, op.sources[0]), b = plain(r, op.sources[1]);
  const auto exponent = [](Words x) HWY_ATTR { return hn::ShiftRight<23>(x) & splat(0xff); };
  const auto within = [](Words x, int least, int most) HWY_ATTR { return x - splat(least) < splat(most - least + 1); };
  const LaneMask quick = lanes_where([&](int lane) HWY_ATTR {
    const Words x = exponent(a(lane)), y = exponent(b(lane));
    return hn::And(hn::And(within(x, 25, 254), within(y, 2, 251)), within(x - y, -124, 126));
  });
  r.set_predicate(op.predicate_results[0], ~quick, lanes);
}

Handler decode_fchk(Decoder& d) {
  d.traits.work = Work::Special;
  d.predicate_result();
  d.source(Type::F32);
  d.source(Type::F32);
  return check_division;
}

Opcodes opcodes() {
  static constexpr Opcode table[] = {
      {"FADD", decode_arithmetic<Arithmetic::Add>},
      {"FMUL", decode_arithmetic<Arithmetic::Multiply>},
      {"FFMA", decode_arithmetic<Arithmetic::Fused>},
      {"FSETP", decode_fsetp},
      {"FSET", decode_fset},
      {"FSEL", decode_fsel},
      {"FMNMX", decode_fmnmx},
      {"FCHK", decode_fchk},
  };
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(opcodes);
Opcodes fp32_opcodes() { return HWY_DYNAMIC_DISPATCH(opcodes)(); }

}  // namespace warpline::isa
#endif

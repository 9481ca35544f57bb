// Double-precision arithmetic.
#include "isa/arithmetic/arithmetic.h"

#include "isa/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/arithmetic/fp64.cpp"
#include <hwy/foreach_target.h>

#include "isa/arithmetic/doubles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

template <Arithmetic Kind>
HWY_NOINLINE void compute(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = wide_source(r, op.sources[0]), b = wide_source(r, op.sources[1]), c = wide_source(r, op.sources[2]);
  write_doubles(r, op, lanes, [&](int lane) HWY_ATTR {
    return as_doubles([](auto... x) HWY_ATTR { return apply<Kind>(x...); }, a(lane), b(lane), c(lane));
  });
}

template <Arithmetic Kind>
Handler decode_arithmetic(Decoder& d) {
  d.traits.work = Work::Fp64;
  d.result(2);
  d.source(Type::F64, 2);
  if (Kind == Arithmetic::Add) d.skip_slot();
  d.source(Type::F64, 2);
  if (Kind == Arithmetic::Fused) d.source(Type::F64, 2);
  return with_rounding<compute<Kind>>(d, take_rounding(d));
}

/// The lanes in which a test of the two sources holds.
HWY_INLINE LaneMask lanes_passing(const Registers& r, const Operation& op, auto test) {
  const auto a = wide_source(r, op.sources[0]), b = wide_source(r, op.sources[1]);
  return lanes_where([&](int lane) HWY_ATTR { return where_doubles(test, a(lane), b(lane)); });
}

Ordering order_sources(const Registers& r, const Operation& op) {
  return {lanes_passing(r, op, [](auto a, auto b) HWY_ATTR { return a < b; }),
          lanes_passing(r, op, [](auto a, auto b) HWY_ATTR { return a == b; }),
          lanes_passing(r, op, [](auto a, auto b) HWY_ATTR { return a > b; })};
}

void compare(Registers& r, const Operation& op, LaneMask lanes) {
  const auto condition = op.form<Condition>();
  const LaneMask passed = condition.passes(order_sources(r, op));
  condition.set(r, op, lanes, passed, ~passed);
}

/// DSETP.MIN and .MAX: the first result says that a is the one to take, the second that both are NaN. -0 is below +0.
template <bool Least>
void compare_for_extreme(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = wide_source(r, op.sources[0]), b = wide_source(r, op.sources[1]);
  const LaneMask no_a = lanes_where([&](int lane) HWY_ATTR { return is_nan(a(lane)); }),
                 no_b = lanes_where([&](int lane) HWY_ATTR { return is_nan(b(lane)); }),
                 negative = lanes_where([&](int lane) HWY_ATTR { return hn::TestBit(a(lane).high, splat(sign_bit)); });
  const Ordering o = order_sources(r, op);
  const LaneMask first = Least ? o.less | (o.equal & negative) : o.greater | (o.equal & ~negative);
  op.form<Condition>().set(r, op, lanes, ~no_a & (first | no_b), no_a & no_b);
}

Handler decode_dsetp(Decoder& d) {
  d.traits.work = Work::Fp64;
  const auto extreme = d.choose({"MAX", "MIN"});
  d.operation.set_form(extreme ? Condition::take_combination(d, 0) : Condition::take(d));
  take_comparison_operands(d, Type::F64, 2);
  if (!extreme) return compare;
  return *extreme == 1 ? compare_for_extreme<true> : compare_for_extreme<false>;
}

Opcodes opcodes() {
  static constexpr Opcode table[] = {
      {"DADD", decode_arithmetic<Arithmetic::Add>},
      {"DMUL", decode_arithmetic<Arithmetic::Multiply>},
      {"DFMA", decode_arithmetic<Arithmetic::Fused>},
      {"DSETP", decode_dsetp},
  };
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(opcodes);
Opcodes fp64_opcodes() { return HWY_DYNAMIC_DISPATCH(opcodes)(); }

}  // namespace warpline::isa
#endif

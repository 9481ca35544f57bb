// Double-precision arithmetic.
#include "isa/arithmetic/arithmetic.h"
#include "isa/arithmetic/formats.h"
#include "isa/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/arithmetic/fp64.cpp"
#include <hwy/foreach_target.h>

#include "isa/arithmetic/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

template <Arithmetic Kind>
HWY_NOINLINE void compute(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = values_of<double>(r, op.sources[0]), b = values_of<double>(r, op.sources[1]),
             c = values_of<double>(r, op.sources[2]);
  auto values = tabulate([&](int lane) HWY_ATTR {
    return Kind == Arithmetic::Add        ? a(lane) + b(lane)
           : Kind == Arithmetic::Multiply ? a(lane) * b(lane)
                                          : std::fma(a(lane), b(lane), c(lane));
  });

  for_each_lane(lanes & each_lane_where([&](int lane) HWY_ATTR { return std::isnan(values[lane]); }), [&](int lane) {
    const auto raw = [&](int index) { return values_of<double>(r, without_signs(op.sources[index]))(lane); };
    values[lane] = fp64_nan(raw(0), raw(1), raw(2));
  });
  write_values(r.result(op), lanes, values);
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

void compare(Registers& r, const Operation& op, LaneMask lanes) {
  const auto condition = op.form<Condition>();
  const auto a = tabulate(values_of<double>(r, op.sources[0])), b = tabulate(values_of<double>(r, op.sources[1]));
  const LaneMask passed = condition.passes({each_lane_where([&](int lane) HWY_ATTR { return a[lane] < b[lane]; }),
                                            each_lane_where([&](int lane) HWY_ATTR { return a[lane] == b[lane]; }),
                                            each_lane_where([&](int lane) HWY_ATTR { return a[lane] > b[lane]; })});
  condition.set(r, op, lanes, passed, ~passed);
}

/// DSETP.MIN and .MAX: the first result says that a is the one to take, the second that both are NaN.
template <bool Least>
void compare_for_extreme(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = tabulate(values_of<double>(r, op.sources[0])), b = tabulate(values_of<double>(r, op.sources[1]));
  const auto rank = [](double x) HWY_ATTR {  // puts -0 below +0
    const auto bits = std::bit_cast<std::int64_t>(x);
    return bits ^ (bits >> 63 & INT64_MAX);
  };
  const LaneMask no_a = each_lane_where([&](int lane) HWY_ATTR { return std::isnan(a[lane]); }),
                 no_b = each_lane_where([&](int lane) HWY_ATTR { return std::isnan(b[lane]); }),
                 first = each_lane_where([&](int lane) HWY_ATTR { return (rank(a[lane]) < rank(b[lane])) == Least; });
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

// Pairs of rows as doubles. It is included once for each instruction set.
#if defined(WARPLINE_ISA_DOUBLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLINE_ISA_DOUBLES_INL_H
#undef WARPLINE_ISA_DOUBLES_INL_H
#else
#define WARPLINE_ISA_DOUBLES_INL_H
#endif

#include "isa/arithmetic/formats.h"
#include "isa/arithmetic/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {

/// A chunk of 64-bit values.
struct Wide {
  Words low, high;
};

/// A two-word source as a function from a chunk's first lane to its values, with the signs of a float.
HWY_INLINE auto wide_source(const Registers& r, const Source& source) {
  return [low = plain(r, source), high = with_signs(r, source, 1)](int lane)
             HWY_ATTR { return Wide{low(lane), high(lane)}; };
}

HWY_INLINE void store(Wide value, Row* rows, int lane, LaneMask lanes) {
  store(value.low, rows[0], lane, lanes);
  store(value.high, rows[1], lane, lanes);
}

#if HWY_TARGET == HWY_SCALAR
inline constexpr hn::Rebind<double, WordTag> f64;

HWY_INLINE Wide as_doubles(auto compute, auto... values) {
  const auto join = [](Wide x) {
    return hn::Set(f64, std::bit_cast<double>(std::uint64_t{hn::GetLane(x.high)} << 32 | hn::GetLane(x.low)));
  };
  const auto bits = std::bit_cast<std::uint64_t>(hn::GetLane(compute(join(values)...)));
  return {splat(bits), splat(bits >> 32)};
}
#else
inline constexpr hn::Repartition<double, WordTag> f64;

/// Turns low and high words into the whole values of the even and of the odd lanes, and back.
HWY_INLINE Wide transposed(Wide x) {
  const hn::RepartitionToWide<WordTag> u64;
  return {hn::OddEven(words(hn::ShiftLeft<32>(hn::BitCast(u64, x.high))), x.low),
          hn::OddEven(x.high, words(hn::ShiftRight<32>(hn::BitCast(u64, x.low))))};
}

/// Applies a function of vectors of doubles to chunks of 64-bit values.
HWY_INLINE Wide as_doubles(auto compute, auto... values) {
  return transposed({words(compute(hn::BitCast(f64, transposed(values).low)...)),
                     words(compute(hn::BitCast(f64, transposed(values).high)...))});
}
#endif

/// Where a test of vectors of doubles holds.
HWY_INLINE WordMask where_doubles(auto test, auto... values) {
  return hn::MaskFromVec(
      as_doubles([&](auto... x) HWY_ATTR { return hn::VecFromMask(f64, test(x...)); }, values...).low);
}

HWY_INLINE WordMask is_nan(Wide x) {
  return where_doubles([](auto value) HWY_ATTR { return hn::IsNaN(value); }, x);
}

/// As fp64_nan, for a result that has NaNs in `nans` and was computed from the first three sources.
HWY_INLINE Wide with_card_nans(Wide result, WordMask nans, const Registers& r, const Operation& op, int lane) {
  Wide nan{splat(0), splat(0xfff0'0000)};
  for (const int index : {0, 2, 1}) {
    const Wide source = wide_source(r, without_signs(op.sources[index]))(lane);
    nan = {choose(is_nan(source), source.low, nan.low), choose(is_nan(source), source.high, nan.high)};
  }
  return {choose(nans, nan.low, result.low), choose(nans, nan.high | splat(0x8'0000), result.high)};
}

/// Sets the two rows of the result to `compute(lane)`.
HWY_INLINE void write_doubles(Registers& r, const Operation& op, LaneMask lanes, auto compute) {
  Row* const rows = r.result(op);
  for_each_chunk([&](int lane) HWY_ATTR {
    Wide value = compute(lane);
    // Infinities pass this quicker test too.
    if (HWY_UNLIKELY(!hn::AllFalse(u32, (value.high | splat(0x800f'ffff)) == splat(~0U))))
      value = with_card_nans(value, is_nan(value), r, op, lane);
    store(value, rows, lane, lanes);
  });
}

}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

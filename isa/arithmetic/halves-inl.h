// fp16 and bf16 as floats. It is included once for each instruction set.
#if defined(WARPLINE_ISA_HALVES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLINE_ISA_HALVES_INL_H
#undef WARPLINE_ISA_HALVES_INL_H
#else
#define WARPLINE_ISA_HALVES_INL_H
#endif

#include "isa/arithmetic/formats.h"
#include "isa/arithmetic/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {

/// The value in the upper half of each word.
template <FloatFormat Format>
HWY_INLINE Floats widen_upper(Words pair) {
  if constexpr (Format == bf16) return floats(pair & splat(0xffff'0000));
#if WARPLINE_PORTABLE
  return lane_by_lane(f32, [](std::uint32_t bits) { return static_cast<float>(fp16.decode(bits >> 16)); }, pair);
#else
  const auto halves = hn::TruncateTo(hn::Rebind<std::uint16_t, WordTag>(), hn::ShiftRight<16>(pair));
  return hn::PromoteTo(f32, hn::BitCast(hn::Rebind<hwy::float16_t, WordTag>(), halves));
#endif
}

/// To nearest even, in the lower half of each word.
template <FloatFormat Format>
HWY_INLINE Words narrow(Floats value) {
  Words half;
  if constexpr (Format == bf16) {
    half = hn::ShiftRight<16>(words(value) + splat(0x7fff) + (hn::ShiftRight<16>(words(value)) & splat(1)));
  } else {
#if WARPLINE_PORTABLE
    half = lane_by_lane(u32, [](float x) -> std::uint32_t { return fp16.encode(x, Rounding::Nearest); }, value);
#else
    const auto halves = hn::DemoteTo(hn::Rebind<hwy::float16_t, WordTag>(), value);
    half = hn::PromoteTo(u32, hn::BitCast(hn::Rebind<std::uint16_t, WordTag>(), halves));
#endif
  }
  return choose(value == value, half, splat(Format.nan()));
}

}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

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

// Highway's own fp16 conversions lack infinities and rounding on its portable target.

/// The value in the upper half of each word.
template <FloatFormat Format>
HWY_INLINE Floats widen_upper(Words pair) {
  if constexpr (Format == bf16) return floats(pair & splat(0xffff'0000));
  const Words magnitude = hn::ShiftRight<3>(pair & splat(0x7fff'0000));
  const Words finite = words(floats(magnitude) * hn::Set(f32, 0x1p112F));
  return floats((pair & splat(sign_bit)) |
                choose(ints(magnitude) < ints(splat(0x0f80'0000)), finite, magnitude | splat(fp32_infinity)));
}

/// To nearest even, in the lower half of each word.
template <FloatFormat Format>
HWY_INLINE Words narrow(Floats value) {
  constexpr int shift = fp32.fraction_bits - Format.fraction_bits;
  constexpr std::uint32_t rebias = (fp32.bias() - Format.bias()) << fp32.fraction_bits;
  const Words magnitude = words(value) & splat(~sign_bit), odd = hn::ShiftRight<shift>(magnitude) & splat(1);
  Words half = hn::ShiftRight<shift>(magnitude + odd + splat(low_bits(shift - 1) - rebias));
  if constexpr (Format == fp16) {
    const Floats aligner = hn::Set(f32, 0.5F);  // its last place is that of an fp16 denormal
    half = choose(floats(magnitude) < hn::Set(f32, 0x1p-14F), words(floats(magnitude) + aligner) - words(aligner),
                  hn::Min(half, splat(fp16.infinity())));
  }
  return choose(value == value, half | hn::ShiftRight<16>(words(value) & splat(sign_bit)), splat(Format.nan()));
}

}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

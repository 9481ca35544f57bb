// What the arithmetic handlers share. It is included once for each instruction set.
#if defined(WARPLINE_ISA_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLINE_ISA_VECTORS_INL_H
#undef WARPLINE_ISA_VECTORS_INL_H
#else
#define WARPLINE_ISA_VECTORS_INL_H
#endif

#include <cmath>

#include "isa/arithmetic/condition.h"
#include "isa/arithmetic/scalars.h"
#include "isa/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {

using Floats = hn::Vec<decltype(f32)>;
enum class Arithmetic { Add, Multiply, Fused };
inline constexpr std::uint32_t sign_bit = 0x8000'0000, fp32_infinity = 0x7f80'0000, fp32_nan = 0x7fff'ffff;

HWY_INLINE Words splat(std::uint32_t value) { return hn::Set(u32, value); }
HWY_INLINE Words words(auto vector) { return hn::BitCast(u32, vector); }
HWY_INLINE Floats floats(Words bits) { return hn::BitCast(f32, bits); }
HWY_INLINE auto ints(Words bits) { return hn::BitCast(i32, bits); }
HWY_INLINE Words choose(auto mask, Words yes, Words no) { return hn::IfThenElse(hn::RebindMask(u32, mask), yes, no); }
HWY_INLINE Words sign_fill(Words value) { return words(hn::BroadcastSignBit(ints(value))); }

/// A source as a function from a chunk's first lane to its words: without signs, and with them.
HWY_INLINE auto plain(const Registers& r, const Source& source, int word = 0) {
  return [&row = r[source][word]](int lane) HWY_ATTR { return load(row, lane); };
}
HWY_INLINE auto with_signs(const Registers& r, const Source& source, int word = 0) {
  return [&row = r[source][word], keep = source.keep, flip = source.flip](int lane)
             HWY_ATTR { return (load(row, lane) & splat(keep)) ^ splat(flip); };
}

template <int Index>
void copy_source(Registers& r, const Operation& op, LaneMask lanes) {
  write(*r.result(op), lanes, plain(r, op.sources[Index]));
}

/// How two chunk functions compare, in the lane type of `tag`.
HWY_INLINE Ordering order(auto tag, auto a, auto b) {
  Ordering ordering;
  for_each_chunk([&](int lane) HWY_ATTR {
    const auto x = hn::BitCast(tag, a(lane)), y = hn::BitCast(tag, b(lane));
    ordering.less |= to_lanes(hn::RebindMask(u32, x < y), lane);
    ordering.equal |= to_lanes(hn::RebindMask(u32, x == y), lane);
    if constexpr (hwy::IsFloat<hn::TFromD<decltype(tag)>>())
      ordering.greater |= to_lanes(hn::RebindMask(u32, x > y), lane);
  });
  if constexpr (!hwy::IsFloat<hn::TFromD<decltype(tag)>>()) ordering.greater = ~(ordering.less | ordering.equal);
  return ordering;
}

#undef WARPLINE_PORTABLE
#define WARPLINE_PORTABLE (HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128)

#if WARPLINE_PORTABLE
/// Applies a scalar function, where Highway's portable target does not round as hardware does.
HWY_INLINE auto lane_by_lane(auto tag, auto compute, auto... vectors) {
  auto result = hn::Zero(tag);
  for (size_t i = 0; i < hn::Lanes(tag); ++i)
    result = hn::InsertLane(result, i, compute(hn::ExtractLane(vectors, i)...));
  return result;
}
#endif

/// a b + c, rounded once.
template <class Vector>
HWY_INLINE Vector fused(Vector a, Vector b, Vector c) {
#if WARPLINE_PORTABLE
  return lane_by_lane(hn::DFromV<Vector>(), [](auto x, auto y, auto z) { return std::fma(x, y, z); }, a, b, c);
#else
  return hn::MulAdd(a, b, c);
#endif
}

template <Arithmetic Kind>
HWY_INLINE auto apply(auto a, auto b, auto c) {
  return Kind == Arithmetic::Add ? a + b : Kind == Arithmetic::Multiply ? a * b : fused(a, b, c);
}

/// The card's fp32 operations give one NaN, whatever went in.
HWY_INLINE Words canonical(Floats value) { return choose(value == value, words(value), splat(fp32_nan)); }

/// Makes magnitudes below `least` zero, keeping the sign: FTZ with the least normal number, and nothing with 0.
HWY_INLINE Words flush(Words bits, std::uint32_t least) {
  const Words magnitude = bits & splat(~sign_bit);
  return bits ^ hn::IfThenElseZero(hn::RebindMask(u32, ints(magnitude) < ints(splat(least))), magnitude);
}
inline std::uint32_t take_flush(Decoder& d) { return d.take("FTZ") ? 0x0080'0000 : 0; }

/// SAT: to [+0, 1], with NaN as 0.
HWY_INLINE Floats saturate(Floats value) {
  return hn::IfThenElseZero(value > hn::Zero(f32), hn::Min(value, hn::Set(f32, 1)));
}

/// What the MNMX instructions share: -0 is less than +0, and a lone NaN loses unless `nan_wins`.
struct Extremum {
  bool nan_wins = false, xor_sign = false;

  /// After the operands. With XORSIGN their bars apply only to the comparison.
  static Extremum take(Decoder& d) {
    const Extremum pick{d.take("NAN"), d.take("XORSIGN")};
    for (int index = 0; pick.xor_sign && index < 2; ++index) {
      std::uint32_t& keep = d.operation.sources[index].keep;
      if (keep == ~0U) Decoder::refuse("XORSIGN is known only with absolute values");
      keep = ~0U;
    }
    return pick;
  }

  HWY_INLINE Words operator()(Words a, Words b, WordMask least) const {
    const Words sign = (a ^ b) & splat(xor_sign ? sign_bit : 0), keep = splat(xor_sign ? ~sign_bit : ~0U);
    const auto rank = [&](Words x) HWY_ATTR { return ints((x & keep) ^ hn::ShiftRight<1>(sign_fill(x & keep))); };
    const Words picked = choose(hn::Xor(hn::RebindMask(u32, rank(a) < rank(b)), least), b, a);
    const Words no_a = nan_wins ? a : b, no_b = nan_wins ? b : a;
    const Words result = choose(floats(a) == floats(a), choose(floats(b) == floats(b), picked, no_b), no_a);
    return canonical(floats((result & keep) | sign));
  }
};

// Where values are wider than a word or need a table, a loop over the lanes is shorter than Highway's operations,
// and the compiler vectorises it for each target.

template <class Value>
struct alignas(Row) Lanes : std::array<Value, warp_size> {};

template <class Compute>
HWY_INLINE auto tabulate(Compute compute) {
  Lanes<decltype(compute(0))> values;
  for (int lane = 0; lane < warp_size; ++lane) values[lane] = compute(lane);
  return values;
}

/// A one- or two-word source as a function from a lane to its value, with the signs of a float.
template <class Value>
HWY_INLINE auto values_of(const Registers& r, const Source& source) {
  return [rows = r[source], keep = source.keep, flip = source.flip](int lane) HWY_ATTR {
    if constexpr (sizeof(Value) == 4) {
      return std::bit_cast<Value>((rows[0][lane] & keep) ^ flip);
    } else {
      return std::bit_cast<Value>(std::uint64_t{(rows[1][lane] & keep) ^ flip} << 32 | rows[0][lane]);
    }
  };
}

template <class Value>
HWY_INLINE void write_values(Row* rows, LaneMask lanes, const Lanes<Value>& values) {
  using Bits = hwy::UnsignedFromSize<sizeof(Value)>;
#pragma GCC unroll 2
  for (unsigned word = 0; word < sizeof(Value) / 4; ++word) {
    const auto row = tabulate(
        [&](int lane) HWY_ATTR { return static_cast<std::uint32_t>(std::bit_cast<Bits>(values[lane]) >> 32 * word); });
    write(rows[word], lanes, [&](int lane) HWY_ATTR { return hn::LoadU(u32, row.data() + lane); });
  }
}

}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

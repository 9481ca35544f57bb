// MUFU. The card interpolates in tables of quadratics and truncates; doing the same gives its very bits.
#include <algorithm>

#include "isa/arithmetic/arithmetic.h"
#include "isa/arithmetic/special_tables.h"
#include "isa/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/arithmetic/special.cpp"
#include <hwy/foreach_target.h>

#include "isa/arithmetic/halves-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

using Bits = std::uint32_t;
constexpr int offset_bits = 17;

/// A number in one word, which is an fp32 value or the upper half of an fp64 one. Denormals count as zero.
template <FloatFormat Format>
struct Number {
  static constexpr Bits infinity = Format.infinity(), one = Format.bias() << Format.fraction_bits;

  Bits bits;

  Bits sign() const { return bits & sign_bit; }
  Bits magnitude() const { return bits & ~sign_bit; }
  int exponent() const { return static_cast<int>(magnitude() >> Format.fraction_bits) - Format.bias(); }
  /// As 23 bits.
  Bits fraction() const { return (bits & low_bits(Format.fraction_bits)) << (23 - Format.fraction_bits); }
  bool zero() const { return magnitude() < Format.least_normal(); }
  bool nan() const { return magnitude() > infinity; }

  /// The magnitude with `point` bits after the point, truncated, modulo 2^32.
  Bits fixed(int point) const {
    const int shift = exponent() + point - 23;
    const Bits significand = fraction() | 1U << 23, left = shift < 32 ? significand << (shift & 31) : 0;
    return shift >= 0 ? left : significand >> std::min(-shift, 31);
  }

  /// value * 2^scale for a value of at least 0, truncated; zero if that is below the normal numbers.
  static Bits of(double value, int scale) {
    const auto shifted = static_cast<Bits>(std::bit_cast<std::uint64_t>(value) >> (52 - Format.fraction_bits));
    const Bits result = shifted + (static_cast<Bits>(scale + Format.bias() - fp64.bias()) << Format.fraction_bits);
    return value == 0 || static_cast<std::int32_t>(result) < 1 << Format.fraction_bits ? 0 : result;
  }
};

constexpr FloatFormat fp64_upper{11, 20};
using Single = Number<fp32>;

// Each function has a table, the weight of its constants and a rounding bias. `position` gives the segment and the
// offset in it for an input; `finish` makes the result from the interpolated value.

template <FloatFormat Format>
struct Reciprocal {
  using Input = Number<Format>;
  static constexpr auto& segments = reciprocal_segments;
  static constexpr double weight = 0x1p14, bias = 2 * 0x47e7;

  static Bits position(Input x) { return x.fraction() << 1; }
  static Bits finish(Input x, double y) {
    const Bits magnitude = Input::of(y, -40 - x.exponent());
    return x.nan() ? fp32_nan : x.sign() | (x.zero() ? Input::infinity : magnitude);
  }
};

template <FloatFormat Format>
struct ReciprocalRoot {
  using Input = Number<Format>;
  static constexpr auto& segments = reciprocal_root_segments;
  static constexpr double weight = 0x1p14, bias = 0x7fff;

  static Bits position(Input x) { return (x.exponent() & 1) << 23 | x.fraction(); }
  static Bits finish(Input x, double y) {
    const Bits root = Input::of(position(x) == 0 ? 0x1p40 : y, -40 - (x.exponent() >> 1));
    const Bits ordinary = x.bits > Input::infinity ? fp32_nan : x.bits == Input::infinity ? 0 : root;
    return x.zero() ? x.sign() | Input::infinity : ordinary;
  }
};

struct Root {
  using Input = Single;
  static constexpr auto& segments = root_segments;
  static constexpr double weight = 0x1p14, bias = 0x7fff;

  static Bits position(Input x) { return ReciprocalRoot<fp32>::position(x); }
  static Bits finish(Input x, double y) {
    const Bits root = Input::of(y, -40 + (x.exponent() >> 1));
    const Bits ordinary = x.bits > Input::infinity ? fp32_nan : x.bits == Input::infinity ? x.bits : root;
    return x.zero() ? x.sign() : ordinary;
  }
};

struct Power {
  using Input = Single;
  static constexpr auto& segments = power_segments;
  static constexpr double weight = 0x1p13, bias = 0x77e2;

  /// The card negates a fraction by inverting its bits.
  static std::int32_t fixed(Input x) {
    const Bits magnitude = x.exponent() < 7 ? x.fixed(23) : 128 << 23;
    return x.sign() == 0 ? magnitude : ~magnitude + ((magnitude & low_bits(23)) == 0);
  }
  static Bits position(Input x) { return fixed(x) & low_bits(23); }
  static Bits finish(Input x, double y) {
    const Bits power = Input::of(y, (fixed(x) >> 23) - 38);
    return x.nan() ? fp32_nan : power;
  }
};

struct Logarithm {
  using Input = Single;
  static constexpr auto& segments = logarithm_segments;
  static constexpr double weight = 0x1p12, bias = 0x3345;

  static Bits position(Input x) { return x.fraction(); }
  static Bits finish(Input x, double y) {
    const double sum = std::floor(y / 4) + x.exponent() * 0x1p36;
    const Bits logarithm = Input::of(std::max(sum, -1 - sum), -36) | (x.exponent() & sign_bit);
    const Bits ordinary = x.bits > Input::infinity ? fp32_nan : x.bits == Input::infinity ? x.bits : logarithm;
    return x.zero() ? sign_bit | Input::infinity : x.bits == Input::one ? 0 : ordinary;
  }
};

/// Of an angle in turns.
template <bool Cosine>
struct Sine {
  using Input = Single;
  static constexpr auto& segments = sine_segments;
  static constexpr double weight = 0x1p11, bias = 0;

  static Bits quarters(Input x) { return x.fixed(25) + (Bits{Cosine} << 23); }
  static Bits position(Input x) { return (quarters(x) ^ -(quarters(x) >> 23 & 1)) & low_bits(23); }
  static Bits finish(Input x, double y) {
    const Bits sine = Input::of(y, -37) | ((quarters(x) << 7 ^ (Cosine ? 0 : x.bits)) & sign_bit);
    return x.magnitude() >= Input::infinity ? fp32_nan : sine;
  }
};

struct Tanh {
  using Input = Single;
  static constexpr auto& segments = tanh_segments;
  static constexpr double weight = 0x1p16, bias = 0;
  static constexpr int least_exponent = -8, greatest_exponent = 2;
  /// The first segment of each binade, and the end.
  static constexpr std::array<Bits, 12> firsts{0, 1, 2, 3, 5, 7, 11, 15, 19, 27, 43, 51};

  static Bits position(Input x) {
    const int binade = std::clamp(x.exponent(), least_exponent, greatest_exponent) - least_exponent;
    return (firsts[binade] << offset_bits) + ((firsts[binade + 1] - firsts[binade]) * x.fraction() >> 6);
  }
  static Bits finish(Input x, double y) {
    const Bits tanh = Input::of(y, std::min(x.exponent() + 1, 0) - 40);
    const Bits large = x.nan() ? fp32_nan : x.sign() | Input::one;
    return x.exponent() < least_exponent ? x.bits : x.exponent() > greatest_exponent ? large : x.sign() | tanh;
  }
};

/// x^2 / 2^19 as the card's multiplier gives it: each partial product is truncated.
HWY_INLINE Words short_square(Words x) {
  Words sum = splat(0);
#pragma GCC unroll 16
  for (int bit = 2; bit < offset_bits; ++bit)
    sum = choose(hn::TestBit(x, splat(1U << bit)), sum + hn::ShiftRightSame(x, 18 - bit), sum);
  return hn::ShiftRight<1>(sum);
}

template <class Function>
HWY_NOINLINE Lanes<Bits> evaluate(const Row& in) {
  const auto position = tabulate([&](int lane) HWY_ATTR { return Function::position({in[lane]}); });
  Row square;
  write(square, all_lanes, [&](int lane) HWY_ATTR {
    return short_square(hn::LoadU(u32, position.data() + lane) & splat(low_bits(offset_bits)));
  });
  const auto interpolated = tabulate([&](int lane) HWY_ATTR {
    const Segment& segment = Function::segments[position[lane] >> offset_bits];
    return static_cast<double>(segment.constant * static_cast<std::int64_t>(Function::weight) +
                               segment.linear * std::int64_t{position[lane] & low_bits(offset_bits)} +
                               segment.quadratic * std::int64_t{square[lane]});
  });
  return tabulate([&](int lane) HWY_ATTR { return Function::finish({in[lane]}, interpolated[lane] + Function::bias); });
}

template <class Function>
void of_word(Registers& r, const Operation& op, LaneMask lanes) {
  if (lanes == 0) return;
  Row in;
  write(in, all_lanes, with_signs(r, op.sources[0]));
  write_values(r.result(op), lanes, evaluate<Function>(in));
}

/// The fp32 result for the widened half, truncated.
template <class Function, FloatFormat Format>
void of_half(Registers& r, const Operation& op, LaneMask lanes) {
  const auto a = with_signs(r, op.sources[0]);
  const int shift = op.fields[0] == 0 ? 16 : 0;
  Row in;
  write(in, all_lanes,
        [&](int lane) HWY_ATTR { return words(widen_upper<Format>(hn::ShiftLeftSame(a(lane), shift))); });
  const auto out = evaluate<Function>(in);
  for_each_lane(lanes, [&](int lane) {
    const double value = fp32.decode(out[lane]);
    (*r.result(op))[lane] =
        Format.encode(value, value >= 0x1p16 && Format == fp16 ? Rounding::Up : Rounding::TowardZero);
  });
}

template <class Function>
Handler take_any_precision(Decoder& d) {
  const auto half = d.choose({"F16", "BF16"});
  if (half) d.operation.fields[0] = d.choose_suffix({"H0", "H1"}).value_or(0);
  d.source(!half ? Type::F32 : *half == 0 ? Type::F16 : Type::Bf16);
  return !half ? of_word<Function> : *half == 0 ? of_half<Function, fp16> : of_half<Function, bf16>;
}

Handler decode_mufu(Decoder& d) {
  d.traits.work = Work::Special;
  d.result();
  d.skip_slot();
  if (d.take("EX2")) return take_any_precision<Power>(d);
  if (d.take("TANH")) return take_any_precision<Tanh>(d);
  if (const auto wide = d.choose({"RCP64H", "RSQ64H"})) {
    if (d.next_is(Operand::Kind::Number)) {
      d.source(Type::F64, 2);
      d.operation.sources[0].offset += sizeof(Row);
    } else {
      d.source(Type::F32);
    }
    return *wide == 0 ? of_word<Reciprocal<fp64_upper>> : of_word<ReciprocalRoot<fp64_upper>>;
  }
  d.source(Type::F32);
  return std::array{of_word<Reciprocal<fp32>>, of_word<ReciprocalRoot<fp32>>, of_word<Root>,
                    of_word<Logarithm>,        of_word<Sine<false>>,          of_word<Sine<true>>}[d.require(
      {"RCP", "RSQ", "SQRT", "LG2", "SIN", "COS"})];
}

Opcodes opcodes() {
  static constexpr Opcode table[] = {{"MUFU", decode_mufu}};
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(opcodes);
Opcodes special_opcodes() { return HWY_DYNAMIC_DISPATCH(opcodes)(); }

}  // namespace warpline::isa
#endif

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace warpline::isa {

/// The 16-bit floating-point formats, by the bits in their fractions.
enum class Half : std::uint8_t { Bf16 = 7, F16 = 10 };

inline double from_half(std::uint16_t bits, Half format) {
  const int fraction_bits = static_cast<int>(format), top = (1 << (15 - fraction_bits)) - 1, bias = top / 2;
  const int exponent = (bits & 0x7fff) >> fraction_bits, fraction = bits & ((1 << fraction_bits) - 1);
  const double size = exponent == top ? (fraction == 0 ? INFINITY : NAN)
                                      : std::ldexp(fraction + (exponent > 0 ? 1 << fraction_bits : 0),
                                                   std::max(exponent, 1) - bias - fraction_bits);
  return bits >> 15 != 0 ? -size : size;
}

/// Rounds to nearest, ties to even.
inline std::uint16_t to_half(double value, Half format) {
  if (std::isnan(value)) return 0x7fff;
  const int fraction_bits = static_cast<int>(format), top = (1 << (15 - fraction_bits)) - 1, bias = top / 2;
  const int exponent = std::clamp(std::ilogb(value), 1 - bias, bias);
  const double steps = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
  const double bits = std::min<double>(((exponent + bias - 1) << fraction_bits) + steps, top << fraction_bits);
  return static_cast<std::uint16_t>(bits) | (std::signbit(value) ? 0x8000 : 0);
}

}  // namespace warpline::isa

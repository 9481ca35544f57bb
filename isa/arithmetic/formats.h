#pragma once

#include <cstdint>

#include "isa/arithmetic/scalars.h"

namespace warpline::isa {

/// A binary floating-point format. A double holds every value of each of them.
struct FloatFormat {
  std::uint8_t exponent_bits = 0, fraction_bits = 0;
  bool has_infinity = true;  ///< E4M3 has none, and a single NaN of each sign

  constexpr bool operator==(const FloatFormat&) const = default;
  constexpr int width() const { return 1 + exponent_bits + fraction_bits; }
  constexpr int words() const { return (width() + 31) / 32; }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr std::uint64_t sign() const { return std::uint64_t{1} << (width() - 1); }
  constexpr std::uint64_t least_normal() const { return std::uint64_t{1} << fraction_bits; }
  constexpr std::uint64_t nan() const { return sign() - 1; }
  constexpr std::uint64_t infinity() const { return has_infinity ? sign() - least_normal() : nan(); }

  /// Ignores the bits above the format's own. A NaN keeps its sign and payload.
  double decode(std::uint64_t bits) const;
  /// A NaN becomes `nan()`.
  std::uint64_t encode(double value, Rounding mode) const;
};

inline constexpr FloatFormat fp64{11, 52}, fp32{8, 23}, tf32{8, 10}, fp16{5, 10}, bf16{8, 7}, e5m2{5, 2},
    e4m3{4, 3, false};

/// The NaN that an fp64 operation gives: the first NaN among b, c and a, made quiet, or else the default one.
double fp64_nan(double a, double b, double c);

double round_to_integer(double value, Rounding mode);

}  // namespace warpline::isa

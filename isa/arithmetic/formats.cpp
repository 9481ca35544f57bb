#include "isa/arithmetic/formats.h"

#include <algorithm>
#include <cmath>

namespace warpline::isa {

double FloatFormat::decode(std::uint64_t bits) const {
  if (*this == fp64) return std::bit_cast<double>(bits);
  const std::uint64_t magnitude = bits & nan(), widened = magnitude << (fp64.fraction_bits - fraction_bits);
  const std::uint64_t rebias = static_cast<std::uint64_t>(2 * fp64.bias() - bias()) << fp64.fraction_bits;
  const double value = magnitude >= infinity() ? std::bit_cast<double>(widened | fp64.infinity())
                                               : std::bit_cast<double>(widened) * std::bit_cast<double>(rebias);
  return (bits & sign()) != 0 ? -value : value;
}

std::uint64_t FloatFormat::encode(double value, Rounding mode) const {
  if (std::isnan(value)) return nan();
  if (*this == fp64) return std::bit_cast<std::uint64_t>(value);
  const bool negative = std::signbit(value), outward = mode == (negative ? Rounding::Down : Rounding::Up);
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  const int field = std::max(static_cast<int>(bits >> fp64.fraction_bits), 1);
  const std::uint64_t significand = bits - (field - 1) * fp64.least_normal();

  // The leading one, or a carry out of the rounding, adds itself to the exponent.
  const int exponent = field - fp64.bias() + bias() - 1;
  const int shift = std::min(fp64.fraction_bits - fraction_bits - std::min(exponent, 0), 63);
  const std::uint64_t dropped = (std::uint64_t{1} << shift) - 1;
  const std::uint64_t increment = mode == Rounding::Nearest ? dropped / 2 + (significand >> shift & 1)
                                  : outward                 ? dropped
                                                            : 0;
  const std::uint64_t magnitude = std::max(exponent, 0) * least_normal() + ((significand + increment) >> shift);
  const bool may_overflow = mode == Rounding::Nearest || outward || std::isinf(value);
  return (negative ? sign() : 0) | std::min(magnitude, may_overflow ? infinity() : infinity() - 1);
}

double fp64_nan(double a, double b, double c) {
  const double first = std::isnan(b) ? b : std::isnan(c) ? c : std::isnan(a) ? a : -HUGE_VAL;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(first) | fp64.least_normal() / 2);
}

double round_to_integer(double value, Rounding mode) {
  switch (mode) {
    case Rounding::Down:
      return std::floor(value);
    case Rounding::Up:
      return std::ceil(value);
    case Rounding::TowardZero:
      return std::trunc(value);
    default:
      return std::rint(value);
  }
}

}  // namespace warpline::isa

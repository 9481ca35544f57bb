#include "validation/conformance/operands.h"

#include <algorithm>
#include <array>
#include <random>

namespace warpline::conformance {
namespace {

using Bits = std::uint64_t;
constexpr int edge_count = 32;

struct Draw {
  std::mt19937_64& random;  // its output is fixed by the standard, unlike that of the distributions
  int number, thread;

  Bits below(Bits limit) const { return random() % limit; }
  int range() const { return thread / 32 % 8; }
  bool on_edge() const { return thread < edge_count * edge_count || (range() == 7 && below(8) == 0); }
  Bits edge() const {
    if (thread >= edge_count * edge_count || number > 1) return below(edge_count);
    return number == 0 ? thread % edge_count : thread / edge_count;
  }
};

Bits integer(const Draw& draw, int width) {
  const Bits top = Bits{1} << (width - 1), half = Bits{1} << width / 2;
  const std::array<Bits, edge_count / 2> edges{0,   1,   2,   7,        31,       32,   33,      127,
                                               128, 255, 256, half / 2, half - 1, half, top - 1, top};
  Bits value = draw.random();
  if (draw.on_edge()) {
    const Bits edge = draw.edge();
    value = edge % 2 ? ~edges[edge / 2] : edges[edge / 2];
  } else if (draw.range() >= 4) {
    value = static_cast<std::int64_t>(value) >> (64 - width + draw.below(width));
  }
  return value & (top | (top - 1));
}

Bits floating(const Draw& draw, int exponent_bits, int fraction_bits) {
  const Bits unit = Bits{1} << fraction_bits, exponents = Bits{1} << exponent_bits, bias = exponents / 2 - 1;
  const Bits one = bias * unit, infinity = (exponents - 1) * unit, sign = exponents * unit;
  const auto power = [&](Bits exponent) { return std::min(bias + exponent, exponents - 2) * unit; };
  if (draw.on_edge()) {
    const std::array<Bits, edge_count / 2> edges{0,
                                                 1,
                                                 unit - 1,
                                                 unit,
                                                 one - unit,
                                                 one - 1,
                                                 one,
                                                 one + 1,
                                                 one + unit / 2,
                                                 power(1) + unit / 4,
                                                 power(31),
                                                 power(63),
                                                 infinity - 1,
                                                 infinity,
                                                 infinity + 5,
                                                 infinity + unit / 2 + 3};
    const Bits edge = draw.edge();
    return edges[edge / 2] | edge % 2 * sign;
  }
  Bits fraction = draw.below(unit), exponent = 0;
  if (draw.below(4) == 0) fraction &= ~Bits{0} << draw.below(fraction_bits);  // short fractions make ties
  switch (draw.range()) {
    case 0:
      exponent = draw.below(exponents - 1);
      break;
    case 1:
      exponent = draw.number == 1 ? bias - 2 + draw.below(4) : draw.below(3);
      break;  // results underflow
    case 2:
      exponent = std::min(bias - 2 + draw.below(68), exponents - 2);
      break;  // the integer types' range
    case 3:
      exponent = bias - draw.below(std::min<Bits>(bias, 30));
      break;  // fp16's denormals
    case 4:
      exponent = bias - draw.below(std::min<Bits>(bias, 155));
      break;  // fp32's
    case 5:
      exponent = bias + draw.below(2);
      break;  // sums cancel
    default:
      exponent = bias - 6 + draw.below(13);
  }
  return draw.below(2) * sign | exponent * unit | fraction;
}

Bits pair(const Draw& draw, int exponent_bits) {
  const Bits low = floating(draw, exponent_bits, 15 - exponent_bits);
  Draw other = draw;
  other.number += 2 * (draw.thread < edge_count * edge_count);
  return low | floating(other, exponent_bits, 15 - exponent_bits) << 16;
}

Bits operand(OperandKind kind, const Draw& draw) {
  switch (kind) {
    case OperandKind::Int32:
      return integer(draw, 32);
    case OperandKind::Int64:
      return integer(draw, 64);
    case OperandKind::Count:
      return draw.below(72);
    case OperandKind::Fp32:
      return floating(draw, 8, 23);
    case OperandKind::Fp64:
      return floating(draw, 11, 52);
    case OperandKind::Fp16Pair:
      return pair(draw, 5);
    case OperandKind::Bf16Pair:
      return pair(draw, 8);
    case OperandKind::Predicate:
      return draw.range() < 2 ? draw.range() : draw.below(2);
  }
  return 0;
}

}  // namespace

std::vector<std::uint64_t> make_operands() {
  std::mt19937_64 random(1);
  std::vector<Bits> operands;
  operands.reserve(operand_kinds * operands_of_a_kind * threads);
  for (int kind = 0; kind < operand_kinds; ++kind)
    for (int number = 0; number < operands_of_a_kind; ++number)
      for (int thread = 0; thread < threads; ++thread)
        operands.push_back(operand(static_cast<OperandKind>(kind), {random, number, thread}));
  return operands;
}

}  // namespace warpline::conformance

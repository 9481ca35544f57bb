// Tensor-core products of integers, bits and fp64. The compiler makes vectors of the loops down a column.
#include <algorithm>

#include "isa/arithmetic/arithmetic.h"
#include "isa/arithmetic/fragments.h"
#include "isa/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/arithmetic/exact_tensor.cpp"
#include <hwy/foreach_target.h>

#include "isa/arithmetic/halves-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

using Bits = std::uint32_t;

// Integers

/// Adds `term(a, b)` over the elements of a cell to C, with the parts of a cell from `part(cell, index, variant)`.
template <int Parts>
HWY_INLINE void sum_integers(Registers& r, const Operation& op, auto part, auto term) {
  const auto p = op.form<Product>();
  const Cells<Bits> a = a_cells(r, op, p);
  const Row *const b = r[op.sources[1]], *const c = r[op.sources[2]];
  Tile<std::int32_t> sums{};
  for (int cell = 0; cell < p.cells; ++cell)
    for (int index = 0; index < Parts; ++index) {
      Column<std::int32_t> x;
      for (int row = 0; row < tile_rows; ++row) x[row] = part(a[cell][row], index, p.variant[0]);
#pragma GCC unroll 8
      for (int column = 0; column < tile_columns; ++column) {
        const std::int32_t y = part(b_cell<Bits>(b, cell, column), index, p.variant[1]);
        for (int row = 0; row < tile_rows; ++row) sums[column][row] += term(x[row], y);
      }
    }
  std::array<Row, 4> d;
  for_each_element(p.rows, [&](int column, int row, int index, int lane) { d[index][lane] = sums[column][row]; });
  for (int index = 0; index < p.rows / 4; ++index)
    write(d[index], all_lanes, [&](int lane) HWY_ATTR {
      const Words x = load(c[index], lane), y = load(d[index], lane), sum = x + y;
      const Words overflow = (sum ^ x) & (sum ^ y) & splat(mask_if(p.saturate));
      return choose(hn::TestBit(overflow, splat(sign_bit)), sign_fill(x) ^ splat(~sign_bit), sum);
    });
  std::copy_n(d.begin(), p.rows / 4, r.result(op));
}

template <int Width>
void multiply_integers(Registers& r, const Operation& op, LaneMask lanes) {
  if (lanes == 0) return;
  const auto part = [](Bits cell, int index, int is_signed) HWY_ATTR {
    const std::int32_t sign = is_signed << (Width - 1);
    return static_cast<std::int32_t>((cell >> index * Width & low_bits(Width)) ^ sign) - sign;
  };
  sum_integers<32 / Width>(r, op, part, [](std::int32_t x, std::int32_t y) HWY_ATTR { return x * y; });
}

Handler decode_imma(Decoder& d) {
  const unsigned a = d.require({"U8", "S8", "U4", "S4"});
  const bool bytes = a < 2;
  const unsigned b = bytes ? d.require({"U8", "S8"}) : d.require({"U4", "S4"});
  Product p = take_product(d, bytes ? TensorInput::Int8 : TensorInput::Int4, bytes ? 8 : 4, 2);
  p.variant = {static_cast<std::uint8_t>(a % 2), static_cast<std::uint8_t>(b)};
  p.saturate = d.take("SAT");
  d.operation.set_form(p);
  return bytes ? multiply_integers<8> : multiply_integers<4>;
}

template <bool And>
void count_bits(Registers& r, const Operation& op, LaneMask lanes) {
  if (lanes == 0) return;
  sum_integers<1>(
      r, op, [](Bits cell, int, int) HWY_ATTR { return static_cast<std::int32_t>(cell); },
      [](Bits x, Bits y) HWY_ATTR { return std::popcount(And ? x & y : x ^ y); });
}

Handler decode_bmma(Decoder& d) {
  d.require({"POPC"});
  d.operation.set_form(take_product(d, TensorInput::Bit, 1, 2));
  return d.choose({"XOR", "AND"}) == 1U ? count_bits<true> : count_bits<false>;
}

// fp64: fused multiply-adds in the order of k

template <bool ExactNans>
HWY_INLINE Tile<double> sum_doubles(const Registers& r, const Operation& op, const Product& p) {
  Cells<double> a;
  load_a(r[op.sources[0]], p.rows, p.cells, a);
  Tile<double> sums{};
  for_each_element(p.rows, [&](int column, int row, int index, int lane) {
    sums[column][row] = cell_at<double>(r[op.sources[2]], index, lane);
  });
  for (int column = 0; column < tile_columns; ++column)
    for (int k = 0; k < p.cells; ++k) {
      const auto b = b_cell<double>(r[op.sources[1]], k, column);
      for (int row = 0; row < tile_rows; ++row) {
        const double sum = std::fma(a[k][row], b, sums[column][row]);
        sums[column][row] = ExactNans && std::isnan(sum) ? fp64_nan(a[k][row], b, sums[column][row]) : sum;
      }
    }
  return sums;
}

template <class Value>
HWY_INLINE bool any_element(const Tile<Value>& tile, auto test) {
  int found = 0;
  for (const auto& column : tile)
    for (const Value value : column) found |= test(value);
  return found != 0;
}

HWY_NOINLINE void multiply_doubles(Registers& r, const Operation& op, LaneMask lanes) {
  if (lanes == 0) return;
  const auto p = op.form<Product>();
  Tile<double> sums = sum_doubles<false>(r, op, p);
  if (any_element(sums, [](double x) HWY_ATTR { return std::isnan(x); })) sums = sum_doubles<true>(r, op, p);
  Row* const d = r.result(op);
  for_each_element(p.rows, [&](int column, int row, int index, int lane) {
    const auto bits = std::bit_cast<std::uint64_t>(sums[column][row]);
    d[2 * index][lane] = bits;
    d[2 * index + 1][lane] = bits >> 32;
  });
}

Handler decode_dmma(Decoder& d) {
  d.operation.set_form(take_product(d, TensorInput::Fp64, 64, 4));
  return with_rounding<multiply_doubles>(d, take_rounding(d));
}

Opcodes opcodes() {
  static constexpr Opcode table[] = {{"IMMA", decode_imma}, {"BMMA", decode_bmma}, {"DMMA", decode_dmma}};
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(opcodes);
Opcodes exact_tensor_opcodes() { return HWY_DYNAMIC_DISPATCH(opcodes)(); }

}  // namespace warpline::isa
#endif

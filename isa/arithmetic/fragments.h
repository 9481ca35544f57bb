#pragma once

#include "isa/arithmetic/scalars.h"

namespace warpline::isa {

// How the matrices of D = A B + C lie in a warp's registers. Lane 4 g + t holds parts of rows g and g + 8 of A, C and
// D, and of column g of B. Along k, A and B are a sequence of cells, one word each or two for fp64: cell 4 i + t is in
// that lane's i-th register.

inline constexpr int tile_rows = 16, tile_columns = 8, most_cells = 16;

template <class Value>
using Column = std::array<Value, tile_rows>;
template <class Value>
using Tile = std::array<Column<Value>, tile_columns>;
template <class Cell>
using Cells = std::array<Column<Cell>, most_cells>;

struct Product {
  std::uint8_t rows = tile_rows, cells = 0;  ///< m, and k in cells
  std::uint8_t sparse_unit = 0;              ///< bits in each of the two units that A keeps of four; 0 if dense
  std::uint8_t selector = 0;                 ///< which lanes of each four say where a sparse A's units go
  std::array<std::uint8_t, 2> variant{};     ///< of A's and of B's type: signed, or E5M2
  bool saturate = false;
};

template <class Cell>
[[gnu::always_inline]] inline Cell cell_at(const Row* registers, int index, int lane) {
  if constexpr (sizeof(Cell) == 4) {
    return registers[index][lane];
  } else {
    return std::bit_cast<Cell>(std::uint64_t{registers[2 * index + 1][lane]} << 32 | registers[2 * index][lane]);
  }
}

/// The lower eight rows repeat the upper ones where there are only eight.
template <class Cell>
[[gnu::always_inline]] inline void load_a(const Row* registers, int rows, int cells, Cells<Cell>& a) {
  for (int quad = 0; quad < cells / 4; ++quad)
    for (int half = 0; half < 2; ++half) {
      const int index = rows == 8 ? quad : 2 * quad + half;
      for (int g = 0; g < 8; ++g)
#pragma GCC unroll 4
        for (int t = 0; t < 4; ++t) a[4 * quad + t][8 * half + g] = cell_at<Cell>(registers, index, 4 * g + t);
    }
}

template <class Cell>
[[gnu::always_inline]] inline Cell b_cell(const Row* registers, int cell, int column) {
  return cell_at<Cell>(registers, cell / 4, 4 * column + cell % 4);
}

/// Calls `action(column, row, index, lane)` for each element of C or D; `index` counts a lane's elements.
[[gnu::always_inline]] inline void for_each_element(int rows, auto action) {
  for (int index = 0; index < rows / 4; ++index)
    for (int g = 0; g < 8; ++g)
#pragma GCC unroll 4
      for (int t = 0; t < 4; ++t) action(2 * t + index % 2, index / 2 * 8 + g, index, 4 * g + t);
}

/// Spreads the half of a sparse A that is stored over all its cells.
Cells<std::uint32_t> spread_sparse(const Cells<std::uint32_t>& stored, const Row& places, const Product& product);

[[gnu::always_inline]] inline Cells<std::uint32_t> a_cells(const Registers& r, const Operation& op, const Product& p) {
  Cells<std::uint32_t> a;
  load_a(r[op.sources[0]], p.rows, p.sparse_unit == 0 ? p.cells : p.cells / 2, a);
  if (p.sparse_unit != 0) a = spread_sparse(a, *r[op.sources[3]], p);
  return a;
}

/// Takes a shape modifier such as 16816, and the operands. `sum_words` are the registers of a lane's C for m = 8.
Product take_product(Decoder& d, TensorInput input, int element_bits, int sum_words);

}  // namespace warpline::isa

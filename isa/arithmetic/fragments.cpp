#include "isa/arithmetic/fragments.h"

#include <algorithm>

namespace warpline::isa {

Cells<std::uint32_t> spread_sparse(const Cells<std::uint32_t>& stored, const Row& places, const Product& product) {
  const int unit = product.sparse_unit, units = 32 / unit, lanes = product.cells * units / 16;
  Cells<std::uint32_t> dense{};
  for (int row = 0; row < tile_rows; ++row) {
    const int first_lane = 4 * (row % 8) + product.selector * lanes, half = row / 8;
    for (int at = 0; at < product.cells / 2 * units; ++at) {
      // Two bits a unit. A word describes both rows for 16-bit units, and one row for bytes.
      const std::uint32_t place = unit == 16 ? places[first_lane + at / 8] >> (16 * half + at % 8 * 2)
                                             : places[first_lane + at / 16 * 2 + half] >> at % 16 * 2;
      const int to = at / 2 * 4 + static_cast<int>(place & 3);
      dense[to / units][row] |= (stored[at / units][row] >> at % units * unit & low_bits(unit)) << to % units * unit;
    }
  }
  return dense;
}

Product take_product(Decoder& d, TensorInput input, int element_bits, int sum_words) {
  const int shape =
      static_cast<int>(d.require({"884", "888", "8816", "8832", "8864", "88128", "88256", "1684", "1688", "16816",
                                  "16832", "16864", "168128", "168256", "8X8X4", "16X8X4", "16X8X8", "16X8X16"}));
  const int m = shape < 7 || shape == 14 ? 8 : 16, k = 4 << (shape < 14 ? shape % 7 : std::max(shape - 15, 0));
  const int cell_bits = std::max(element_bits, 32), cells = k * element_bits / cell_bits;
  const bool sparse = element_bits > 1 && element_bits < 64 && m == 16 && d.take("SP");
  const int stored_cells = sparse ? cells / 2 : cells, b_words = cells / 4 * cell_bits / 32;
  if (stored_cells < 4 || stored_cells > (element_bits == 64 ? 16 : 8)) Decoder::refuse("no such shape for this type");

  d.traits.work = Work::Tensor;
  d.traits.tensor_input = input;
  d.traits.tensor_macs = m * tile_columns * (sparse ? k / 2 : k);
  d.result(sum_words * m / 8);
  d.choose_suffix({"ROW"});
  d.source(Type::Bits, b_words * m / (sparse ? 16 : 8));
  d.choose_suffix({"COL"});
  d.source(Type::Bits, b_words);
  d.source(Type::Bits, sum_words * m / 8);
  Product product{static_cast<std::uint8_t>(m), static_cast<std::uint8_t>(cells)};
  if (sparse) {
    product.sparse_unit = element_bits < 16 ? 8 : 16;
    d.source();
    product.selector = d.number(0, 2 * product.sparse_unit / cells - 1);
  }
  return product;
}

}  // namespace warpline::isa

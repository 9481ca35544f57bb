#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "isa/program.h"

namespace warpline::isa {

/// Where the operands of the program being decoded live, and what its instructions have been found to need.
/// A warp's rows are its vector registers, its uniform registers, the return address and a place for unwanted results.
class Layout {
 public:
  static constexpr int widest_fragment = 16;  ///< of a matrix, in registers

  /// Takes the highest register numbers that the code names, and the most words that may follow from one.
  Layout(Program& into, int sm, int last_register, int last_uniform_register, int widest);

  std::uint32_t uniform_row(int index) const { return program.first_uniform_row + index; }
  std::uint32_t return_address_row() const { return program.register_rows - widest_operand - 2; }
  std::uint32_t discard_row() const { return program.register_rows - widest_operand; }
  /// The first of adjacent rows of the literal table that hold these words.
  std::uint32_t literal_row(const std::vector<Literal>& words);

  Program& program;
  const int target, widest_operand;
  std::uint64_t section_address = 0, instruction_address = 0;

 private:
  std::map<std::vector<Literal>, std::uint32_t> literal_rows_;
};

}  // namespace warpline::isa

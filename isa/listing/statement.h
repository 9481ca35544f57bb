#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/listing/expression.h"

namespace warpline::isa {

/// One operand as it is written, in upper case.
struct Operand {
  enum class Kind : std::uint8_t {
    Register,
    UniformRegister,
    Predicate,
    UniformPredicate,
    Number,    ///< labels and symbols included
    Constant,  ///< c[bank][terms + value]
    Address,   ///< [terms + value]
    Name,      ///< SR_TID.X, B0, SB1, PR; a bare label, which has a value
  };
  static constexpr int zero_register = 255, zero_uniform_register = 63, true_predicate = 7;

  Kind kind = Kind::Name;
  std::string text;                   ///< without signs and bars
  int index = 0;                      ///< of a register or predicate; a constant's bank
  std::optional<std::int64_t> value;  ///< a whole number; the fixed part of an address
  bool negated = false;               ///< -x
  bool absolute = false;              ///< |x|
  bool inverted = false;              ///< ~x or !x
  std::vector<std::string> suffixes;  ///< H0_H0, B1, ROW, 64, X4; never `reuse`
  std::vector<Operand> terms;         ///< the registers between an address's brackets
  std::optional<int> descriptor;      ///< the n of desc[URn]

  bool is_predicate() const { return kind == Kind::Predicate || kind == Kind::UniformPredicate; }
  bool is_register() const { return kind == Kind::Register || kind == Kind::UniformRegister; }
  bool is_zero_register() const {
    return is_register() && index == (kind == Kind::Register ? zero_register : zero_uniform_register);
  }
};

/// One instruction as it is written: `@guard OPCODE.MODIFIER.MODIFIER operand, operand`.
struct Statement {
  std::optional<Operand> guard;
  std::string opcode;
  std::vector<std::string> modifiers;
  std::vector<Operand> operands;
};

/// Throws an InputError without a location.
Statement parse_statement(std::string_view text, const Resolver& resolve);

}  // namespace warpline::isa

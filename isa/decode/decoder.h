#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "isa/listing/statement.h"
#include "isa/operation.h"
#include "isa/traits.h"

namespace warpline::isa {

class Layout;

/// How a source is read: which signs it may carry, and what a number written there means.
enum class Type : std::uint8_t {
  Bits,     ///< no sign
  Integer,  ///< -x and ~x
  F32,      ///< -x and |x|, as for those below
  F64,      ///< two words; the sign is in the second
  F16,      ///< one number, which fills both halves
  Bf16,
  F16x2,  ///< an immediate is two numbers, the high half first
  Bf16x2,
};

/// Turns a statement into an Operation and its Traits. An opcode's decode function takes the modifiers that it knows
/// and the operands from left to right; whatever it leaves is an error, so nothing is ever ignored.
class Decoder {
 public:
  using Names = std::initializer_list<std::string_view>;

  Decoder(Statement statement, std::optional<std::uint64_t> low_word, Layout& layout, Operation& into, Traits& notes);

  Operation& operation;
  Traits& traits;

  std::string_view opcode() const { return statement_.opcode; }
  /// The sm number that the code was compiled for.
  int target() const;
  /// True for the uniform twin of an opcode, such as UIADD3.
  bool uniform() const { return operation.whole_warp != 0; }
  [[noreturn]] static void refuse(const std::string& why);

  /// Takes this modifier if it is there.
  bool take(std::string_view modifier);
  /// Takes the leftmost modifier that is one of `names` and gives its position in `names`.
  std::optional<unsigned> choose(Names names);
  /// The same, where one of them must be there.
  unsigned require(Names names);
  /// Like choose, for the suffixes of the next operand.
  std::optional<unsigned> choose_suffix(Names names);

  size_t remaining() const { return statement_.operands.size() - next_; }
  const Operand& peek(size_t ahead = 0) const;
  bool next_is(Operand::Kind kind) const { return remaining() > 0 && peek().kind == kind; }
  bool next_is_predicate() const { return remaining() > 0 && peek().is_predicate(); }

  // Each of these takes the next operand and fills the next free place of its kind in `operation`.
  void result(int words = 1);
  const Source& source(Type type = Type::Bits, int words = 1);
  void predicate_result();
  Predicate predicate();

  /// Takes a whole number that must lie between the limits.
  std::int64_t number(std::int64_t least, std::int64_t most);
  /// Takes the next operand if it is this name, such as PR.
  bool take_name(std::string_view name);
  /// Takes the next operand and records nothing about it.
  Operand take_operand();
  /// Fills the next source from an operand that was taken by hand.
  const Source& add_source(const Operand& operand, Type type = Type::Bits, int words = 1);
  /// Leaves a register-file port unused: the one source of a MOV is in slot B.
  void skip_slot() { ++slots_; }
  /// Gives back the port of the last source: an address has two parts and takes one.
  void unskip_slot() { --slots_; }
  std::uint8_t sources_taken() const { return sources_; }
  /// Sends the result to a uniform register, in an instruction that reads vector state.
  void uniform_result(int words = 1);

  Layout& layout() { return layout_; }
  /// Refuses whatever was not taken.
  void finish();

 private:
  void place_result(Operand::Kind kind, int words);
  std::uint32_t place_register(const Operand& operand, int words, std::vector<RegisterId>& record);
  Predicate place_predicate(const Operand& operand, std::vector<RegisterId>& record) const;
  std::uint64_t immediate_bits(const Operand& operand, Type type);

  Statement statement_;
  std::optional<std::uint64_t> low_word_;  ///< of the encoding, which alone holds a NaN's payload
  Layout& layout_;
  size_t next_ = 0, sources_ = 0, slots_ = 0, predicates_ = 0, predicate_results_ = 0;
};

struct Opcode {
  std::string_view name;
  /// Sets `traits.work` and picks the handler.
  Handler (*decode)(Decoder&);
  /// "U" + name is the same instruction on uniform registers.
  bool has_uniform_twin = false;
};

using Opcodes = std::span<const Opcode>;

}  // namespace warpline::isa

#pragma once

#include "isa/arithmetic/scalars.h"

namespace warpline::isa {

/// How two rows compare. Lanes in none of the three are unordered.
struct Ordering {
  LaneMask less = 0, equal = 0, greater = 0;
};

/// The test of a SETP or SET instruction, and how its outcome is combined with the first predicate source.
struct Condition {
  std::int8_t less = 0, equal = 0, greater = 0, unordered = 0;  ///< -1 for each outcome that passes
  std::int8_t both = 0, one = 0;  ///< -1 if the result holds where both of the two do, and where exactly one does

  static Condition take(Decoder& d) {
    const unsigned outcomes = d.require(
        {"F", "LT", "EQ", "LE", "GT", "NE", "GE", "NUM", "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"});
    return take_combination(d, outcomes);
  }

  /// `outcomes` has a bit each for less, equal, greater and unordered.
  static Condition take_combination(Decoder& d, unsigned outcomes) {
    const unsigned combination = d.require({"AND", "XOR", "OR"}) + 1;
    const auto bit = [](unsigned bits, int at) { return static_cast<std::int8_t>(-(bits >> at & 1)); };
    return {bit(outcomes, 0), bit(outcomes, 1),    bit(outcomes, 2),
            bit(outcomes, 3), bit(combination, 0), bit(combination, 1)};
  }

  LaneMask passes(Ordering o) const {
    return (o.less & less) | (o.equal & equal) | (o.greater & greater) | (~(o.less | o.equal | o.greater) & unordered);
  }

  LaneMask combine(LaneMask test, LaneMask other) const { return (test & other & both) | ((test ^ other) & one); }

  /// Sets both predicate results, each combined with the source.
  void set(Registers& r, const Operation& op, LaneMask lanes, LaneMask first, LaneMask second) const {
    const LaneMask other = r[op.predicates[0]];
    r.set_predicate(op.predicate_results[0], combine(first, other), lanes);
    if (op.predicate_results[1] != Predicate::discarded)
      r.set_predicate(op.predicate_results[1], combine(second, other), lanes);
  }
};

/// The operands of a SETP instruction: two predicate results, two values and a predicate.
inline void take_comparison_operands(Decoder& d, Type type, int words = 1) {
  d.predicate_result();
  d.predicate_result();
  d.source(type, words);
  d.source(type, words);
  d.predicate();
}

}  // namespace warpline::isa

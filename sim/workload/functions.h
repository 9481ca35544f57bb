#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "sim/workload/term.h"

namespace warpline::workload {

/// What a function or operator is applied to.
struct Call {
  Terms operands;
  std::uint64_t seed = 0;  ///< the workload's
  /// Different for each element and for each place in the file. Throws InputError outside a buffer's contents.
  std::function<TermPtr()> random_bits;
  std::uint64_t site = 0;  ///< the seed mixed with the place in the file
};

struct Function {
  size_t least_operands, most_operands;
  /// Throws InputError, without a location, for operands that it cannot take.
  std::function<TermPtr(const Call&)> compile;
};

/// Every operator, and every function whose operands are plain numbers, by name.
const std::map<std::string, Function, std::less<>>& functions();

TermPtr apply(std::string_view function, Terms operands);

/// A real constant such as `1e6` counts as whole. Throws InputError for any other real term.
TermPtr as_whole(const TermPtr& term);

/// The last step of SplitMix64: nearby inputs give unrelated outputs.
inline std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Number `index` of the random sequence that `seed` starts.
inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  return scramble(seed + (index + 1) * 0x9e3779b97f4a7c15);
}

}  // namespace warpline::workload

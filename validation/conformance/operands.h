#pragma once

#include <cstdint>
#include <vector>

namespace warpline::conformance {

/// Every form runs on this many threads, in blocks of one warp.
inline constexpr int threads = 4096;
inline constexpr int operands_of_a_kind = 8;

enum class OperandKind { Int32, Int64, Count, Fp32, Fp64, Fp16Pair, Bf16Pair, Predicate };
inline constexpr int operand_kinds = 8;

/// The operands of all threads, indexed [kind][number][thread]; the same on every host. The first threads take every
/// pair of edge values as operands 0 and 1. The other warps draw at random, each from one of several ranges.
std::vector<std::uint64_t> make_operands();

}  // namespace warpline::conformance

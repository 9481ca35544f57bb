#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace warpline::isa {

/// Gives the value of a label or symbol, if it has one.
using Resolver = std::function<std::optional<std::int64_t>(std::string_view symbol)>;

/// The value of an expression as nvdisasm writes them: sums of numbers and symbols, `32@lo(...)`, `32@hi(...)` and
/// `fun@R_CUDA_G64(...)`. The resolver also gets `label@srel` (an offset in its section) and `symbol@generic`.
/// Throws an InputError without a location.
std::int64_t evaluate(std::string_view expression, const Resolver& resolve);

}  // namespace warpline::isa

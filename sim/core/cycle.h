#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace warpline {

/// A time or a delay, in cycles of the simulated machine's main clock.
using Cycle = std::int64_t;

/// Later than any real time, with room to add a delay.
inline constexpr Cycle never = std::numeric_limits<Cycle>::max() / 4;

template <class Integer>
constexpr Integer ceil_div(Integer value, std::type_identity_t<Integer> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, std::type_identity_t<Integer> step) {
  return ceil_div(value, step) * step;
}

}  // namespace warpline

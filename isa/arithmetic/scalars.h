// What the arithmetic instructions share that needs no vectors.
#pragma once

#include <cfenv>

#include "isa/decode/decoder.h"

namespace warpline::isa {

/// In the order of the modifiers RN, RM, RP, RZ and of ROUND, FLOOR, CEIL, TRUNC.
enum class Rounding : std::uint8_t { Nearest, Down, Up, TowardZero };

inline Rounding take_rounding(Decoder& d) { return Rounding(d.choose({"RN", "RM", "RP", "RZ"}).value_or(0)); }

/// On x86, std::fesetround also sets the x87 unit, which takes several times as long.
inline void set_host_rounding(Rounding mode) {
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~0x6000U) | static_cast<unsigned>(mode) << 13);
#else
  std::fesetround(std::array{FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}[static_cast<int>(mode)]);
#endif
}

/// `Compute`, run with the host's floating-point unit in the given mode, which is kept in the last field. It must not
/// be inlined, or the compiler may move its arithmetic past the change of mode.
template <Handler Compute>
Handler with_rounding(Decoder& d, Rounding mode) {
  if (mode == Rounding::Nearest) return Compute;
  d.operation.fields.back() = static_cast<std::uint32_t>(mode);
  return [](Registers& r, const Operation& op, LaneMask lanes) {
    set_host_rounding(static_cast<Rounding>(op.fields.back()));
    Compute(r, op, lanes);
    set_host_rounding(Rounding::Nearest);
  };
}

/// All ones or all zeros.
constexpr std::uint32_t mask_if(bool condition) { return -std::uint32_t{condition}; }

/// The lowest `count` bits, for a count of up to 32.
constexpr std::uint32_t low_bits(unsigned count) { return (std::uint64_t{1} << count) - 1; }

/// The `width` bits of `word` from bit `at`, extended.
constexpr std::int64_t bit_field(std::uint32_t word, unsigned at, unsigned width, bool is_signed) {
  const std::int64_t sign = std::int64_t{is_signed} << (width - 1);
  return ((word >> at & low_bits(width)) ^ sign) - sign;
}

inline constexpr Predicate never{.flip = -1};

/// Takes the predicate results that come next, up to `most`; false if there were none.
inline bool take_predicate_results(Decoder& d, int most) {
  int taken = 0;
  for (; taken < most && d.next_is_predicate(); ++taken) d.predicate_result();
  return taken > 0;
}

/// In fp64 operations a NaN passes through untouched by `-x` and `|x|`.
inline Source without_signs(const Source& source) { return {source.offset, source.table}; }

/// One lane of a one-word source, with its signs.
inline std::uint32_t lane_of(const Registers& r, const Source& source, int lane) {
  return (((*r[source])[lane] & source.keep) ^ source.flip);
}

/// Sets the result to `compute(a, b, c)` lane by lane, for instructions too rare to be worth vectors.
template <class Compute>
void each_lane(Registers& r, const Operation& op, LaneMask lanes, Compute compute) {
  for_each_lane(lanes, [&](int lane) {
    (*r.result(op))[lane] =
        compute(lane_of(r, op.sources[0], lane), lane_of(r, op.sources[1], lane), lane_of(r, op.sources[2], lane));
  });
}

}  // namespace warpline::isa

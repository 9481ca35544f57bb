#pragma once

#include <string>
#include <string_view>

namespace warpline {

/// What a number measures. Values are always held in the base unit that the name gives.
enum class Unit {
  None,      ///< a count or a plain ratio
  Fraction,  ///< 0 to 1; may be typed and is shown as a percentage
  Cycles,    ///< may be typed as a time, where a clock is known
  Seconds,
  Hertz,
  Bytes,
  BytesPerCycle,   ///< may be typed per second, where a clock is known
  BytesPerSecond,  ///< may be typed per cycle, where a clock is known
  PerSecond,
  Joules,
  Watts,
};

/// Reads `256 KiB`, `1.15 GHz`, `8GB/s`, `10 Gb/s`, `1e9`, `0x400` or `65,536`. `clock_hz` converts between cycles
/// and seconds; 0 means that none is known. Throws InputError, without a location, saying what was expected.
double parse_quantity(std::string_view text, Unit unit, double clock_hz = 0);

/// For people: at most four significant digits under a fitting prefix; counts and cycles in full.
std::string format_quantity(double value, Unit unit);

/// The base unit's symbol, such as `B/s`; empty for counts.
std::string_view unit_symbol(Unit unit);

}  // namespace warpline

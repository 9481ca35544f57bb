#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "isa/traits.h"
#include "sim/gpu/counters.h"

namespace warpline::gpu {

/// Something that a warp may have to wait for: one of the compiler's counters, a register under a scoreboard, its
/// outstanding writes. It knows how many holders have yet to say when they finish, when the others do, and why.
///
/// The three are packed so that the greatest of several tokens is the one that a warp waits for longest.
class Token {
 public:
  Token() = default;
  Token(Cycle free_at, Stall reason) : bits_(std::uint64_t(free_at) << reason_bits | std::uint64_t(reason)) {}

  bool known() const { return bits_ < one_holder; }
  /// Later than any real time unless known.
  Cycle free_at() const { return static_cast<Cycle>(bits_ >> reason_bits); }
  Stall reason() const { return static_cast<Stall>(bits_ & ((1 << reason_bits) - 1)); }

  /// Not free before `until`, which must be known.
  void delay(Token until) { bits_ = std::max(bits_, (bits_ & ~(one_holder - 1)) | until.bits_); }
  /// Not free until a matching `release`.
  void hold(Token since) {
    delay(since);
    bits_ += one_holder;
  }
  void release(Token at) {
    bits_ -= one_holder;
    delay(at);
  }

  friend bool operator<(Token a, Token b) { return a.bits_ < b.bits_; }

  static constexpr int max_holders = (1 << 16) - 1;

 private:
  static constexpr int reason_bits = 4;
  static constexpr std::uint64_t one_holder = std::uint64_t{1} << 48;
  static_assert(stall_count <= 1 << reason_bits);

  std::uint64_t bits_ = 0;
};

/// A token's place among its warp's.
using TokenId = std::uint16_t;
using TokenList = std::span<const TokenId>;

namespace tokens {

/// Holds back whatever the warp issues next: a stall count, a taken branch, a barrier, a fetch.
inline constexpr TokenId next_issue = 0;
/// Held by every memory instruction until it no longer needs the warp's registers.
inline constexpr TokenId in_flight = 1;
inline constexpr TokenId first_counter = 2;
/// Held by every write until it is acknowledged.
inline constexpr TokenId writes = first_counter + isa::Control::counters;
/// DEPBAR waits for all but the latest few holders of a counter, so each of those holds a token of the counter's ring.
inline constexpr TokenId first_ring = writes + 1, ring_size = 16;
inline constexpr TokenId first_register = first_ring + isa::Control::counters * ring_size;
inline constexpr TokenId none = 0xffff;

}  // namespace tokens
}  // namespace warpline::gpu

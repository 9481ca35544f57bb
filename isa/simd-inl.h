// What handlers share to work on rows with Highway. It is included once for each instruction set.
#if defined(WARPLINE_ISA_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLINE_ISA_SIMD_INL_H
#undef WARPLINE_ISA_SIMD_INL_H
#else
#define WARPLINE_ISA_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include "isa/operation.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<std::uint32_t, 16>;
using Words = hn::Vec<WordTag>;
using WordMask = hn::Mask<WordTag>;
inline constexpr WordTag u32;
inline constexpr hn::RebindToSigned<WordTag> i32;
inline constexpr hn::RebindToFloat<WordTag> f32;

/// Lanes in one host vector. A row is handled in chunks of this many, each named by its first lane.
inline constexpr int chunk_lanes = hn::MaxLanes(u32);

template <class Action>
HWY_INLINE void for_each_chunk(Action action) {
#pragma GCC unroll 4
  for (int lane = 0; lane < warp_size; lane += chunk_lanes) action(lane);
}

HWY_INLINE Words load(const Row& row, int lane) { return hn::Load(u32, row.data() + lane); }
HWY_INLINE void store(Words value, Row& row, int lane) { hn::Store(value, u32, row.data() + lane); }

/// A chunk of a lane mask as a vector mask, and back.
HWY_INLINE WordMask to_mask(LaneMask lanes, int lane) {
  return hn::TestBit(hn::Set(u32, lanes >> lane), hn::Shl(hn::Set(u32, 1), hn::Iota(u32, 0)));
}
HWY_INLINE LaneMask to_lanes(WordMask mask, int lane) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(u32, mask, bytes.data());
  // Reading more bytes than were written would stall the host.
  return (bytes[0] | (chunk_lanes > 8 ? LaneMask{bytes[1]} << 8 : 0)) << lane;
}

/// Stores a chunk in the given lanes only.
HWY_INLINE void store(Words value, Row& row, int lane, LaneMask lanes) {
  store(HWY_LIKELY(lanes == all_lanes) ? value : hn::IfThenElse(to_mask(lanes, lane), value, load(row, lane)), row,
        lane);
}

/// Sets the given lanes of a row to `compute(lane)`, chunk by chunk.
template <class Compute>
HWY_INLINE void write(Row& row, LaneMask lanes, Compute compute) {
  if (HWY_LIKELY(lanes == all_lanes)) {
    for_each_chunk([&](int lane) HWY_ATTR { store(compute(lane), row, lane); });
  } else if (lanes != 0) {
    for_each_chunk([&](int lane) HWY_ATTR { store(compute(lane), row, lane, lanes); });
  }
}

/// The lanes for which `test(lane)` holds.
template <class Test>
HWY_INLINE LaneMask lanes_where(Test test) {
  LaneMask lanes = 0;
  for_each_chunk([&](int lane) HWY_ATTR { lanes |= to_lanes(test(lane), lane); });
  return lanes;
}

}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

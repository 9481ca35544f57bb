// Finds a whole warp's access with one bounds check. It is included once for each instruction set.
#if defined(WARPLINE_ISA_LOCATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPLINE_ISA_LOCATE_INL_H
#undef WARPLINE_ISA_LOCATE_INL_H
#else
#define WARPLINE_ISA_LOCATE_INL_H
#endif

#include "isa/address_map.h"
#include "isa/instructions/addressing.h"
#include "isa/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {

/// The range of some lanes' 32-bit addresses; empty if they cannot be taken together.
struct Spread {
  std::uint32_t lowest = 1, highest = 0;
};

HWY_INLINE bool is_zero(Words bits) { return hn::AllTrue(u32, hn::Eq(bits, hn::Zero(u32))); }

/// Fills in the offsets from the lowest address.
HWY_NOINLINE inline Spread measure_each(const Row& addresses, unsigned bytes, LaneMask lanes, Located& located) {
  const Words first = hn::Set(u32, addresses[std::countr_zero(lanes)]);
  const Words origin = hn::Sub(first, hn::Set(u32, std::countr_zero(lanes) * bytes));
  Words lowest = first, highest = first, differences = hn::Zero(u32), out_of_step = hn::Zero(u32);
  for_each_chunk([&](int lane) HWY_ATTR {
    Words address = load(addresses, lane);
    if (lanes != all_lanes) {
      const WordMask on = to_mask(lanes, lane);
      const Words in_step = hn::Add(origin, hn::Mul(hn::Iota(u32, lane), hn::Set(u32, bytes)));
      out_of_step = hn::Or(out_of_step, hn::IfThenElseZero(on, hn::Xor(address, in_step)));
      address = hn::IfThenElse(on, address, first);
    }
    store(address, located.offsets, lane);
    lowest = hn::Min(lowest, address);
    highest = hn::Max(highest, address);
    differences = hn::Or(differences, hn::Xor(address, first));
  });
  located.pattern = Pattern::Uniform;
  if (is_zero(differences)) return {hn::GetLane(first), hn::GetLane(first)};
  located.pattern = lanes != all_lanes && is_zero(out_of_step) ? Pattern::Contiguous : Pattern::Scattered;
  lowest = hn::MinOfLanes(u32, lowest);
  for_each_chunk([&](int lane)
                     HWY_ATTR { store(hn::Sub(load(located.offsets, lane), lowest), located.offsets, lane); });
  const Spread spread{hn::GetLane(lowest), hn::GetLane(hn::MaxOfLanes(u32, highest))};
  const bool aligned_alike = is_zero(hn::And(differences, hn::Set(u32, bytes - 1)));
  return aligned_alike && spread.highest - spread.lowest <= INT32_MAX - bytes ? spread : Spread{};
}

/// Finds the pattern. The last lane tells which of the simple ones is worth checking.
HWY_INLINE Spread measure(const Row& addresses, unsigned bytes, LaneMask lanes, Located& located) {
  const std::uint32_t first = addresses[0], last = addresses[warp_size - 1];
  if (lanes == all_lanes && (first == last || std::uint64_t{first} + (warp_size - 1) * bytes == last)) {
    const Words step = hn::Set(u32, first == last ? 0 : ~0U);
    Words differences = hn::Zero(u32);
    for_each_chunk([&](int lane) HWY_ATTR {
      const Words offsets = hn::And(step, hn::Mul(hn::Iota(u32, lane), hn::Set(u32, bytes)));
      differences = hn::Or(differences, hn::Xor(load(addresses, lane), hn::Add(hn::Set(u32, first), offsets)));
    });
    located.pattern = first == last ? Pattern::Uniform : Pattern::Contiguous;
    if (is_zero(differences)) return {first, last};
  }
  return measure_each(addresses, bytes, lanes, located);
}

/// Lane 0's offset from the lowest address, for the patterns that record only that lane.
HWY_INLINE std::int64_t offset_of_lane_zero(const Located& located, std::int64_t bytes, LaneMask lanes) {
  return located.pattern == Pattern::Contiguous ? -std::countr_zero(lanes) * bytes : 0;
}

HWY_INLINE void record_offsets(Access& record, const Located& located, unsigned bytes, LaneMask lanes,
                               std::uint32_t lowest) {
  record.offset_pattern = located.pattern;
  if (located.pattern != Pattern::Scattered) {
    record.offset[0] = lowest + offset_of_lane_zero(located, bytes, lanes);
    return;
  }
  for_each_chunk([&](int lane) HWY_ATTR {
    hn::StoreU(hn::Add(load(located.offsets, lane), hn::Set(u32, lowest)), u32, &record.offset[lane]);
  });
}

// Both of these record the access and give true, or give false if it must go lane by lane.
// They take at least one lane.

/// For shared, local and constant addresses.
template <Space Where>
HWY_INLINE bool locate_near(WarpContext& w, const Operation& op, const MemoryForm& form, unsigned bytes, LaneMask lanes,
                            Located& located) {
  const Row& registers = *w[op.sources[0]];
  const Words common = hn::Set(u32, (*w[op.sources[1]])[0] + form.address.offset);
  Row addresses;
  for_each_chunk([&](int lane) HWY_ATTR {
    store(hn::Add(hn::ShiftLeftSame(load(registers, lane), form.address.shift), common), addresses, lane);
  });
  const std::span<const std::byte> memory = Where == Space::Shared  ? w.shared
                                            : Where == Space::Local ? std::as_bytes(w.stack)
                                                                    : w.block->grid().constant_bank(form.bank);
  const Spread spread = measure(addresses, bytes, lanes, located);
  if (spread.lowest > spread.highest || (spread.lowest & (bytes - 1)) != 0 ||
      std::uint64_t{spread.highest} + bytes > memory.size() / (Where == Space::Local ? warp_size : 1)) {
    return false;
  }
  Access& record = w.accessed;
  (Where == Space::Shared  ? record.shared_lanes
   : Where == Space::Local ? record.local_lanes
                           : record.constant_lanes) = lanes;
  record_offsets(record, located, bytes, lanes, spread.lowest + (Where == Space::Constant ? form.bank << 16 : 0));
  located.base = const_cast<std::byte*>(memory.data()) + (Where == Space::Local ? 0 : spread.lowest);
  if (Where != Space::Local) return true;
  // Each word of the stack is a row. Idle lanes borrow the lowest address.
  for_each_chunk([&](int lane) HWY_ATTR {
    const Words address = hn::IfThenElse(to_mask(lanes, lane), load(addresses, lane), hn::Set(u32, spread.lowest));
    const Words byte = hn::And(address, hn::Set(u32, 3));
    store(hn::Add(hn::ShiftLeft<5>(hn::Sub(address, byte)), hn::Add(hn::ShiftLeft<2>(hn::Iota(u32, lane)), byte)),
          located.offsets, lane);
  });
  return true;
}

/// For global and generic addresses.
HWY_INLINE bool locate_far(WarpContext& w, const Operation& op, const MemoryForm& form, unsigned bytes, LaneMask lanes,
                           Located& located, int source = 0) {
  const Row* registers = w[op.sources[source]];
  std::uint64_t origin = form.address.offset;
  if (!op.sources[source + 1].zero()) origin += wide_value(w[op.sources[source + 1]], 0);
  if (form.address.wide_register) {
    const std::uint32_t high = registers[1][std::countr_zero(lanes)];
    Words differences = hn::Zero(u32);
    for_each_chunk([&](int lane) HWY_ATTR {
      differences = hn::Or(differences, hn::Xor(load(registers[1], lane), hn::Set(u32, high)));
    });
    const auto differs = [&](int lane) HWY_ATTR { return hn::Ne(load(registers[1], lane), hn::Set(u32, high)); };
    if (!is_zero(differences) && (lanes & lanes_where(differs)) != 0) return false;
    origin += std::uint64_t{high} << 32;
  }
  const Spread spread = measure(registers[0], bytes, lanes, located);
  const std::uint64_t lowest = origin + spread.lowest, extent = spread.highest - spread.lowest + bytes;
  if (spread.lowest > spread.highest || (lowest & (bytes - 1)) != 0) return false;
  Access& record = w.accessed;
  if (form.space == Space::Generic && space_of(lowest) != Space::Global) {
    const auto offset = static_cast<std::uint32_t>(lowest);
    if (space_of(lowest) != Space::Shared || offset + extent > w.shared.size()) return false;
    located.base = &w.shared[offset];
    record.shared_lanes = lanes;
    record_offsets(record, located, bytes, lanes, offset);
    return true;
  }
  const Allocation& allocation = allocation_at(w, op, lowest);
  if (!allocation.holds(lowest, extent)) return false;
  located.base = allocation.host + (lowest - allocation.address);
  const std::uint64_t physical = allocation.physical + (lowest - allocation.address);
  record.global_lanes = lanes;
  record.global_pattern = located.pattern;
  if (located.pattern == Pattern::Scattered) {
    for (int lane = 0; lane < warp_size; ++lane) record.physical[lane] = physical + located.offsets[lane];
  } else {
    record.physical[0] = physical + offset_of_lane_zero(located, bytes, lanes);
  }
  return true;
}

}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

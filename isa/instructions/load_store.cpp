// Loads and stores. An access that stays within one allocation takes one bounds check and moves whole vectors; anything
// else, faults included, goes lane by lane.
#include <cstring>
#include <utility>

#include "isa/address_map.h"
#include "isa/instructions/addressing.h"
#include "isa/instructions/instructions.h"
#include "isa/simd_targets.h"
#include "isa/warp_context.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "isa/instructions/load_store.cpp"
#include <hwy/foreach_target.h>

#include "isa/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace warpline::isa::HWY_NAMESPACE {
namespace {

/// Where a warp's access lies in the host's memory.
struct Located {
  std::byte* base = nullptr;
  Pattern pattern = Pattern::Uniform;
  /// From `base`; those of idle lanes are harmless. Not filled in if Uniform, or if Contiguous with every lane.
  Row offsets;
};

/// The range of some lanes' 32-bit addresses.
struct Spread {
  std::uint32_t first = 0;  ///< the lowest lane's
  std::uint64_t lowest = 0, highest = 0;
};

/// Finds the pattern and the offsets from the lowest address. False if the lanes differ in their alignment.
template <int Bytes>
HWY_INLINE bool measure(const Row& addresses, LaneMask lanes, Spread& spread, Located& located) {
  const int first_lane = std::countr_zero(lanes);
  const Words first = hn::Set(u32, spread.first = addresses[first_lane]);
  spread.lowest = spread.highest = spread.first;
  if ((lanes & ~lanes_where([&](int lane) HWY_ATTR { return hn::Eq(load(addresses, lane), first); })) == 0) {
    located.pattern = Pattern::Uniform;
    return true;
  }
  const Words origin = hn::Set(u32, spread.first - first_lane * Bytes);
  const LaneMask in_step = lanes_where([&](int lane) HWY_ATTR {
    return hn::Eq(hn::Sub(load(addresses, lane), origin), hn::Mul(hn::Iota(u32, lane), hn::Set(u32, Bytes)));
  });
  located.pattern = (lanes & ~in_step) == 0 ? Pattern::Contiguous : Pattern::Scattered;
  if ((lanes & in_step) == all_lanes) {
    spread.highest += (warp_size - 1) * Bytes;
    return spread.highest >> 32 == 0;
  }
  Words lowest = first, highest = first, differences = hn::Zero(u32);
  for_each_chunk([&](int lane) HWY_ATTR {
    const Words own = load(addresses, lane),
                address = lanes == all_lanes ? own : hn::IfThenElse(to_mask(lanes, lane), own, first);
    store(address, located.offsets, lane);
    lowest = hn::Min(lowest, address);
    highest = hn::Max(highest, address);
    differences = hn::Or(differences, hn::Xor(address, first));
  });
  lowest = hn::MinOfLanes(u32, lowest);
  spread.lowest = hn::GetLane(lowest);
  spread.highest = hn::GetLane(hn::MaxOfLanes(u32, highest));
  for_each_chunk([&](int lane)
                     HWY_ATTR { store(hn::Sub(load(located.offsets, lane), lowest), located.offsets, lane); });
  return spread.highest - spread.lowest <= INT32_MAX - Bytes &&
         hn::AllTrue(u32, hn::Eq(hn::And(differences, hn::Set(u32, Bytes - 1)), hn::Zero(u32)));
}

/// Lane 0's offset from the lowest address, for the patterns that record only that lane.
template <int Bytes>
HWY_INLINE std::int64_t offset_of_lane_zero(const Located& located, LaneMask lanes) {
  return located.pattern == Pattern::Contiguous ? -std::countr_zero(lanes) * Bytes : 0;
}

template <int Bytes>
HWY_INLINE void record_offsets(Access& record, const Located& located, LaneMask lanes, std::uint32_t lowest) {
  record.offset_pattern = located.pattern;
  if (located.pattern != Pattern::Scattered) {
    record.offset[0] = lowest + offset_of_lane_zero<Bytes>(located, lanes);
    return;
  }
  for_each_chunk([&](int lane) HWY_ATTR {
    hn::StoreU(hn::Add(load(located.offsets, lane), hn::Set(u32, lowest)), u32, &record.offset[lane]);
  });
}

/// For shared, local and constant addresses.
template <int Bytes, Space Where>
HWY_INLINE bool locate_near(WarpContext& w, const Operation& op, const MemoryForm& form, LaneMask lanes,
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
  Spread spread;
  if (!measure<Bytes>(addresses, lanes, spread, located) || spread.first % Bytes != 0 ||
      spread.highest + Bytes > memory.size() / (Where == Space::Local ? warp_size : 1)) {
    return false;
  }
  Access& record = w.accessed;
  (Where == Space::Shared  ? record.shared_lanes
   : Where == Space::Local ? record.local_lanes
                           : record.constant_lanes) = lanes;
  record_offsets<Bytes>(record, located, lanes, spread.lowest + (Where == Space::Constant ? form.bank << 16 : 0));
  located.base = const_cast<std::byte*>(memory.data());
  if (Where != Space::Local) {
    located.base += spread.lowest;
    return true;
  }
  // Each word of the stack is a row. Idle lanes borrow the first lane's address.
  for_each_chunk([&](int lane) HWY_ATTR {
    const Words address = hn::IfThenElse(to_mask(lanes, lane), load(addresses, lane), hn::Set(u32, spread.first));
    const Words byte = hn::And(address, hn::Set(u32, 3));
    store(hn::Add(hn::ShiftLeft<5>(hn::Sub(address, byte)), hn::Add(hn::ShiftLeft<2>(hn::Iota(u32, lane)), byte)),
          located.offsets, lane);
  });
  return true;
}

/// For global and generic addresses.
template <int Bytes>
HWY_INLINE bool locate_far(WarpContext& w, const Operation& op, const MemoryForm& form, LaneMask lanes,
                           Located& located) {
  if (form.ordered && w.block->queue != nullptr) return false;
  const Row* registers = w[op.sources[0]];
  std::uint64_t origin = uniform_part(w, op, form.address);
  if (form.address.wide_register) {
    const std::uint32_t high = registers[1][std::countr_zero(lanes)];
    const auto same = [&](int lane) HWY_ATTR { return hn::Eq(load(registers[1], lane), hn::Set(u32, high)); };
    if ((lanes & ~lanes_where(same)) != 0) return false;
    origin += std::uint64_t{high} << 32;
  }
  Spread spread;
  if (!measure<Bytes>(registers[0], lanes, spread, located) || (origin + spread.first) % Bytes != 0) return false;
  const std::uint64_t lowest = origin + spread.lowest, extent = spread.highest - spread.lowest + Bytes;
  Access& record = w.accessed;
  if (form.space == Space::Generic && space_of(lowest) != Space::Global) {
    const auto offset = static_cast<std::uint32_t>(lowest);
    if (space_of(lowest) != Space::Shared || offset + extent > w.shared.size()) return false;
    located.base = &w.shared[offset];
    record.shared_lanes = lanes;
    record_offsets<Bytes>(record, located, lanes, offset);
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
    record.physical[0] = physical + offset_of_lane_zero<Bytes>(located, lanes);
  }
  settle_queue(w, Bytes);
  return true;
}

template <int Bytes, Space Where>
HWY_INLINE bool locate(WarpContext& w, const Operation& op, LaneMask lanes, Located& located) {
  const auto form = op.form<MemoryForm>();
  if constexpr (Where == Space::Generic) {
    return locate_far<Bytes>(w, op, form, lanes, located);
  } else {
    return locate_near<Bytes, Where>(w, op, form, lanes, located);
  }
}

/// What a lane moves: an integer narrower than a word, or a number of words.
template <class Element, int Count, Space Where>
struct Transfer {
  static constexpr int bytes = sizeof(Element) * Count;
  static constexpr int word_stride = Where == Space::Local ? sizeof(Row) : sizeof(Element);
  static constexpr bool whole_words = sizeof(Element) == 4;

  static HWY_INLINE std::uint32_t read(const std::byte* place) {
    Element value;
    std::memcpy(&value, place, sizeof value);
    return value;
  }

  static HWY_INLINE bool is_dense(const Located& located, LaneMask lanes) {
    return Where != Space::Local && located.pattern == Pattern::Contiguous && lanes == all_lanes;
  }

  /// The rows of the stack that the access covers, if every lane has the same address.
  static HWY_INLINE Row* stack_rows(const Located& located) {
    const bool applies = Where == Space::Local && whole_words && located.pattern == Pattern::Uniform;
    return applies ? reinterpret_cast<Row*>(located.base + located.offsets[0]) : nullptr;
  }

  static HWY_INLINE void load_dense(const Element* from, Row* rows) {
    for_each_chunk([&](int lane) HWY_ATTR {
      Words a, b, c, d;
      if constexpr (!whole_words) {
        a = hn::BitCast(u32, hn::PromoteTo(i32, hn::LoadU(hn::Rebind<Element, WordTag>(), from + lane)));
      } else if constexpr (Count == 1) {
        a = hn::LoadU(u32, from + lane);
      } else if constexpr (Count == 2) {
        hn::LoadInterleaved2(u32, from + 2 * lane, a, b);
      } else {
        hn::LoadInterleaved4(u32, from + 4 * lane, a, b, c, d);
        store(c, rows[2], lane);
        store(d, rows[3], lane);
      }
      store(a, rows[0], lane);
      if constexpr (Count > 1) store(b, rows[1], lane);
    });
  }

  static void load_lanes(Registers& r, const Operation& op, LaneMask lanes) {
    WarpContext& w = WarpContext::of(r);
    w.accessed.clear();
    if (lanes == 0) return;
    Located located;
    if (!locate<bytes, Where>(w, op, lanes, located)) return access_by_lane(w, op, lanes, perform_load);
    Row* rows = r.result(op);
    if (is_dense(located, lanes)) return load_dense(reinterpret_cast<const Element*>(located.base), rows);
    for (int word = 0; word < Count; ++word) {
      const std::byte* base = located.base + word * word_stride;
      if (const Row* stack = stack_rows(located)) {
        write(rows[word], lanes, [&](int lane) HWY_ATTR { return load(stack[word], lane); });
      } else if (Where != Space::Local && located.pattern == Pattern::Uniform) {
        const Words value = hn::Set(u32, read(base));
        write(rows[word], lanes, [&](int) HWY_ATTR { return value; });
      } else if (whole_words) {
        write(rows[word], lanes, [&](int lane) HWY_ATTR {
          return hn::GatherOffset(u32, reinterpret_cast<const std::uint32_t*>(base),
                                  hn::BitCast(i32, load(located.offsets, lane)));
        });
      } else {
        for_each_lane(lanes, [&](int lane) { rows[0][lane] = read(base + located.offsets[lane]); });
      }
    }
  }

  static HWY_INLINE void store_dense(const Row* rows, Element* to) {
    if constexpr (!whole_words) {
      for (int lane = 0; lane < warp_size; ++lane) to[lane] = rows[0][lane];
    } else {
      for_each_chunk([&](int lane) HWY_ATTR {
        const auto word = [&](int number) HWY_ATTR { return load(rows[number], lane); };
        if constexpr (Count == 1) hn::StoreU(word(0), u32, to + lane);
        if constexpr (Count == 2) hn::StoreInterleaved2(word(0), word(1), u32, to + 2 * lane);
        if constexpr (Count == 4) hn::StoreInterleaved4(word(0), word(1), word(2), word(3), u32, to + 4 * lane);
      });
    }
  }

  static void store_lanes(Registers& r, const Operation& op, LaneMask lanes) {
    WarpContext& w = WarpContext::of(r);
    w.accessed.clear();
    if (lanes == 0) return;
    Located located;
    if (!locate<bytes, Where>(w, op, lanes, located)) return access_by_lane(w, op, lanes, perform_store);
    const Row* rows = r[op.sources[first_data_source]];
    if (is_dense(located, lanes)) return store_dense(rows, reinterpret_cast<Element*>(located.base));
    if (Row* stack = stack_rows(located)) {
      for (int word = 0; word < Count; ++word)
        write(stack[word], lanes, [&](int lane) HWY_ATTR { return load(rows[word], lane); });
      return;
    }
    const bool one_place = Where != Space::Local && located.pattern == Pattern::Uniform;
    for_each_lane(one_place ? std::bit_floor(lanes) : lanes, [&](int lane) {
      std::byte* place = located.base + (one_place ? 0 : located.offsets[lane]);
      for (int word = 0; word < Count; ++word)
        std::memcpy(place + word * word_stride, &rows[word][lane], sizeof(Element));
    });
  }
};

template <Space Where, bool Stores>
Handler transfer_for(const MemoryForm& form) {
  const auto pick = []<class Element, int Count>(Element, std::integral_constant<int, Count>) -> Handler {
    if constexpr (Stores) {
      return Transfer<std::make_unsigned_t<Element>, Count, Where>::store_lanes;
    } else {
      return Transfer<Element, Count, Where>::load_lanes;
    }
  };
  constexpr std::integral_constant<int, 1> one;
  if (form.bytes == 1) return form.is_signed ? pick(std::int8_t{}, one) : pick(std::uint8_t{}, one);
  if (form.bytes == 2) return form.is_signed ? pick(std::int16_t{}, one) : pick(std::uint16_t{}, one);
  if (form.bytes == 4) return pick(0U, one);
  return form.bytes == 8 ? pick(0U, std::integral_constant<int, 2>{}) : pick(0U, std::integral_constant<int, 4>{});
}

template <Space Where, bool Stores>
Handler decode_transfer(Decoder& d) {
  const MemoryForm form = take_transfer(d, Where, Stores);
  return transfer_for < Where == Space::Global ? Space::Generic : Where, Stores > (form);
}

/// A constant at a fixed address is already in the literal table.
void load_literal(Registers& r, const Operation& op, LaneMask lanes) {
  const auto form = op.form<MemoryForm>();
  Access& record = WarpContext::of(r).accessed;
  record.clear();
  record.constant_lanes = lanes;
  record.offset_pattern = Pattern::Uniform;
  record.offset[0] = form.bank << 16 | form.address.offset;
  const Row* words = r[op.sources[0]];
  for (int word = 0; word < form.result_words; ++word) {
    write(r.result(op)[word], lanes, [&](int lane) HWY_ATTR { return load(words[word], lane); });
  }
}

Handler decode_load_constant(Decoder& d) {
  MemoryForm form{.space = Space::Constant};
  take_size(d, form);
  d.result(form.result_words = form.words());
  form.bank = d.peek().index;
  const bool fixed = d.next_is(Operand::Kind::Constant) && d.peek().terms.empty() && form.bytes >= 4;
  if (fixed) {
    d.source(Type::Bits, form.words());
    form.address.offset = static_cast<std::int32_t>(d.traits.constant_operand->offset);
    if (!d.uniform()) d.traits.constant_operand.reset();  // LDC has a cache of its own.
  } else {
    form.address = take_address(d, Space::Constant);
  }
  finish_memory_form(d, form, Work::Constant);
  if (d.uniform()) d.traits.space = Space::None;
  return fixed ? load_literal : transfer_for<Space::Constant, false>(form);
}

Opcodes opcodes() {
  static constexpr Opcode table[] = {
      {"LDG", decode_transfer<Space::Global, false>},
      {"STG", decode_transfer<Space::Global, true>},
      {"LDS", decode_transfer<Space::Shared, false>},
      {"STS", decode_transfer<Space::Shared, true>},
      {"LDL", decode_transfer<Space::Local, false>},
      {"STL", decode_transfer<Space::Local, true>},
      {"LD", decode_transfer<Space::Generic, false>},
      {"ST", decode_transfer<Space::Generic, true>},
      {"LDC", decode_load_constant, true},
  };
  return table;
}

}  // namespace
}  // namespace warpline::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpline::isa {

HWY_EXPORT(opcodes);
Opcodes load_store_opcodes() { return HWY_DYNAMIC_DISPATCH(opcodes)(); }

}  // namespace warpline::isa
#endif

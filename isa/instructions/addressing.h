#pragma once

#include <cstdint>

#include "isa/instructions/instructions.h"
#include "isa/ordered_queue.h"
#include "isa/warp_context.h"

namespace warpline::isa {

/// An address operand: `(register << shift) + uniform register + offset`. It takes two sources, in that order.
struct AddressForm {
  std::int32_t offset = 0;
  std::uint8_t source = 0;
  std::uint8_t shift = 0;
  bool wide_register = false, wide = false;  ///< whether the register, and the whole, have 64 bits
};

/// The fields of every instruction that reads or writes memory.
struct MemoryForm {
  enum class Verb : std::uint8_t { Read, Write, Atomic };

  AddressForm address;
  Space space = Space::None;
  std::uint8_t bytes = 4;  ///< a lane
  Verb verb = Verb::Read;
  bool is_signed = false;
  bool ordered = false;  ///< its global lanes go through the block's OrderedQueue
  bool spins = false;    ///< ATOMS.CAST.SPIN
  std::uint8_t result_words = 0;
  std::uint8_t operand_words = 0;  ///< in each of the sources that follow the address
  std::uint8_t mode = 0, type = 0, bank = 0;

  int words() const { return (bytes + 3) / 4; }
};

/// Where a warp's access lies in the host's memory.
struct Located {
  std::byte* base = nullptr;
  Pattern pattern = Pattern::Uniform;
  /// From `base`; those of idle lanes are harmless. Not filled in if Uniform, or if Contiguous with every lane.
  Row offsets;
};

/// The sources after a first address.
inline constexpr int first_data_source = 2;

AddressForm take_address(Decoder& decoder, Space space);
/// Takes a modifier such as `.U8` or `.128`.
void take_size(Decoder& decoder, MemoryForm& form);
/// Takes the modifiers for ordering, scope and caching of a global or generic access.
void take_ordering(Decoder& decoder, MemoryForm& form);
/// Stores the form and describes it in the traits.
void finish_memory_form(Decoder& decoder, MemoryForm form, Work work);
/// Decodes all of a plain load or store.
MemoryForm take_transfer(Decoder& decoder, Space space, bool stores);

inline std::uint64_t address_in_lane(const Registers& r, const Operation& op, const AddressForm& form, int lane) {
  const Row *own = r[op.sources[form.source]], *common = r[op.sources[form.source + 1]];
  if (!form.wide) return (own[0][lane] << form.shift) + common[0][0] + form.offset;
  return (form.wide_register ? wide_value(own, lane) : own[0][lane]) + wide_value(common, 0) + form.offset;
}

/// The allocation that holds an address, or one that holds nothing.
inline const Allocation& allocation_at(WarpContext& w, const Operation& op, std::uint64_t address) {
  std::atomic<const Allocation*>& recent = w.recent_allocations[w.index_of(op)];
  const Allocation* allocation = recent.load(std::memory_order_relaxed);
  if (address - allocation->address < allocation->size) [[likely]]
    return *allocation;
  allocation = w.block->grid().memory().find(address);
  if (allocation == nullptr) return GlobalMemory::nothing;
  recent.store(allocation, std::memory_order_relaxed);
  return *allocation;
}

// The general way to memory, lane by lane: any mix of spaces and allocations, and every fault.

/// Checks one lane's address and adds it to `access` and to the warp's record.
void locate_lane(WarpContext& warp, const Operation& operation, const MemoryForm& form, int lane, std::uint64_t address,
                 OrderedAccess& access);
/// The same for some lanes at once. False, with nothing done, unless they are all valid and in one allocation.
bool locate_together(WarpContext& warp, const Operation& operation, const MemoryForm& form, LaneMask lanes,
                     OrderedAccess& access);
/// Starts both afresh, with these lanes.
void locate_lanes(WarpContext& warp, const Operation& operation, const MemoryForm& form, LaneMask lanes,
                  OrderedAccess& access);
/// Locates the lanes and performs them, at once or through the queue.
void access_by_lane(WarpContext& warp, const Operation& operation, LaneMask lanes, OrderedAccess::Perform perform);

void perform_load(const OrderedAccess& access, LaneMask lanes);
void perform_store(const OrderedAccess& access, LaneMask lanes);

/// Makes the form an arrival at an mbarrier as sm_80 lays it out, and gives the handler.
Handler arrive_at_sm80_mbarrier(MemoryForm& form);

/// Lets a plain access see what its own SM has queued.
inline void settle_queue(WarpContext& warp, unsigned bytes) {
  OrderedQueue* queue = warp.block->queue;
  if (queue != nullptr && !queue->empty()) [[unlikely]]
    queue->settle(warp.accessed, bytes);
}

}  // namespace warpline::isa

// Atomics and reductions, in every space.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "isa/address_map.h"
#include "isa/arithmetic/formats.h"
#include "isa/instructions/addressing.h"
#include "isa/instructions/instructions.h"

namespace warpline::isa {
namespace {

enum class AtomicMode : std::uint8_t { Add, Min, Max, Inc, Dec, And, Or, Xor, Exchange, Swap, Store, Count, Arrive };
enum class AtomicType : std::uint8_t { U32, S32, U64, S64, Bits, F32, F64, F16, Bf16 };

/// The low word of an sm_80 mbarrier gives its count. The high one counts up to a carry into its phase bit.
std::uint64_t arrive_at_mbarrier(std::uint64_t barrier) {
  constexpr std::uint64_t pending = 0x7fffffff, bias = 0x40000000;
  barrier += std::uint64_t{1} << 32;
  return (barrier >> 32 & pending) == 0 ? barrier | ((barrier - bias) & pending) << 32 : barrier;
}

template <class Integer>
Integer combine_integers(AtomicMode mode, Integer old, Integer operand) {
  using Bits = std::make_unsigned_t<Integer>;
  switch (mode) {
    case AtomicMode::Min:
      return std::min(old, operand);
    case AtomicMode::Max:
      return std::max(old, operand);
    case AtomicMode::Inc:
      return old >= operand ? 0 : old + 1;
    case AtomicMode::Dec:
      return old == 0 || old > operand ? operand : Bits(old) - 1;
    case AtomicMode::And:
      return old & operand;
    case AtomicMode::Or:
      return old | operand;
    case AtomicMode::Xor:
      return old ^ operand;
    case AtomicMode::Exchange:
      return operand;
    case AtomicMode::Count:
      return Bits(old) + 1;
    case AtomicMode::Arrive:
      return arrive_at_mbarrier(old);
    default:
      return Bits(old) + Bits(operand);
  }
}

float add_flushing(float a, float b) {
  const auto flush = [](float x) { return std::abs(x) < FLT_MIN ? std::copysign(0.0F, x) : x; };
  const float sum = flush(flush(a) + flush(b));
  return std::isnan(sum) ? std::bit_cast<float>(0x7fffffff) : sum;
}

std::uint32_t combine_halves(AtomicMode mode, FloatFormat format, std::uint16_t old, std::uint16_t operand) {
  const double a = format.decode(old), b = format.decode(operand);
  return format.encode(mode == AtomicMode::Min   ? std::fmin(a, b)
                       : mode == AtomicMode::Max ? std::fmax(a, b)
                                                 : a + b,
                       Rounding::Nearest);
}

/// Replaces each lane's value with `update(old, operand)`, in lane order. Vector atomics have several elements a lane.
template <class Element, class Update>
void update_lanes(const OrderedAccess& access, LaneMask lanes, Update update) {
  constexpr unsigned words = sizeof(Element) / 4;
  for_each_lane(lanes, [&](int lane) {
    for (unsigned first = 0; first < access.bytes / 4U; first += words) {
      std::array<std::uint32_t, words> old, operand{};
      std::memcpy(&old, access.places[lane] + 4 * first, sizeof old);
      for (unsigned word = 0; word < words && access.operand_words != 0; ++word)
        operand[word] = access.operands[0][first + word][lane];
      const Element updated = update(std::bit_cast<Element>(old), std::bit_cast<Element>(operand));
      std::memcpy(access.places[lane] + 4 * first, &updated, sizeof updated);
      for (unsigned word = 0; word < words && access.result_words != 0; ++word)
        access.result[first + word][lane] = old[word];
    }
  });
}

void compare_and_swap(const OrderedAccess& access, LaneMask lanes, const MemoryForm& form) {
  std::uint32_t busy_banks = 0;
  for_each_lane(lanes, [&](int lane) {
    OrderedAccess::Words old{};
    access.read(lane, old.data());
    // The spinning form makes one pass over the banks of shared memory: a lane whose bank is taken fails.
    const std::uint32_t bank = form.spins ? 1U << reinterpret_cast<std::uintptr_t>(access.places[lane]) / 4 % 32 : 0;
    bool equal = (busy_banks & bank) == 0;
    busy_banks |= bank;
    for (int word = 0; word < form.words(); ++word) equal = equal && old[word] == access.operands[0][word][lane];
    if (equal) access.write(lane, access.operand(1, lane).data());
    if (form.mode == static_cast<int>(AtomicMode::Store)) old = {equal};
    access.give(lane, old);
  });
}

void perform_atomic(const OrderedAccess& access, LaneMask lanes) {
  const auto form = access.operation->form<MemoryForm>();
  const auto mode = static_cast<AtomicMode>(form.mode);
  const auto integers = [mode](auto old, auto operand) { return combine_integers(mode, old, operand); };
  if (mode == AtomicMode::Swap || mode == AtomicMode::Store) return compare_and_swap(access, lanes, form);
  switch (const auto type = static_cast<AtomicType>(form.type)) {
    case AtomicType::U32:
    case AtomicType::Bits:
      return update_lanes<std::uint32_t>(access, lanes, integers);
    case AtomicType::S32:
      return update_lanes<std::int32_t>(access, lanes, integers);
    case AtomicType::U64:
      return update_lanes<std::uint64_t>(access, lanes, integers);
    case AtomicType::S64:
      return update_lanes<std::int64_t>(access, lanes, integers);
    case AtomicType::F32:
      return update_lanes<float>(access, lanes, [](float a, float b) { return add_flushing(a, b); });
    case AtomicType::F64:
      return update_lanes<double>(access, lanes, [](double a, double b) {  // a signalling NaN stays one
        return std::isnan(b) ? b : std::isnan(a) ? a : std::isnan(a + b) ? fp64_nan(a, b, 0) : a + b;
      });
    default:
      return update_lanes<std::uint32_t>(access, lanes, [&](std::uint32_t old, std::uint32_t operand) {
        const FloatFormat format = type == AtomicType::F16 ? fp16 : bf16;
        return combine_halves(mode, format, old, operand) | combine_halves(mode, format, old >> 16, operand >> 16)
                                                                << 16;
      });
  }
}

void atomic(Registers& r, const Operation& op, LaneMask lanes) {
  access_by_lane(WarpContext::of(r), op, lanes, perform_atomic);
  // The predicate says that the operation was carried out. Hardware leaves some on shared memory to the code.
  r.set_predicate(op.predicate_results[0], all_lanes, lanes);
}

void take_atomic_type(Decoder& d, MemoryForm& form) {
  using enum AtomicType;
  static constexpr std::pair<AtomicType, std::uint8_t> types[] = {
      {U32, 4},  {U32, 4}, {S32, 4}, {U64, 8}, {U64, 8},  {S64, 8},  {Bits, 16}, {F32, 4},  {F32, 8},
      {F32, 16}, {F64, 8}, {F16, 4}, {F16, 8}, {F16, 16}, {Bf16, 4}, {Bf16, 8},  {Bf16, 16}};
  const auto [type, bytes] = types[d.choose({"32", "U32", "S32", "64", "U64", "S64", "128", "F32", "F32X2", "F32X4",
                                             "F64", "F16X2", "F16X4", "F16X8", "BF16X2", "BF16X4", "BF16X8"})
                                       .value_or(0)];
  form.type = static_cast<std::uint8_t>(type);
  form.bytes = bytes;
  if (type >= F32) d.take("RN");
  d.traits.floating_point = type >= F32;
  if (type == F32) d.take("FTZ");
  const auto mode = static_cast<AtomicMode>(form.mode);
  const bool moves_bits = mode >= AtomicMode::Exchange && mode <= AtomicMode::Store;
  const bool valid = type == Bits                 ? moves_bits
                     : type >= F16                ? mode <= AtomicMode::Max
                     : type >= F32                ? mode == AtomicMode::Add
                     : mode == AtomicMode::Arrive ? bytes == 8
                                                  : true;
  if (!valid) Decoder::refuse("this operation does not exist for this type");
}

template <Space Where, bool Returns>
Handler decode_atomic(Decoder& d) {
  MemoryForm form{.space = Where, .verb = MemoryForm::Verb::Atomic};
  form.mode =
      d.require({"ADD", "MIN", "MAX", "INC", "DEC", "AND", "OR", "XOR", "EXCH", "CAS", "CAST", "POPC", "ARRIVE"});
  const auto mode = static_cast<AtomicMode>(form.mode);
  form.spins = mode == AtomicMode::Store && d.take("SPIN") && Where == Space::Shared;
  if (mode == AtomicMode::Count) d.require({"INC"});
  d.traits.counts_lanes = mode == AtomicMode::Count;
  take_atomic_type(d, form);
  if (Where == Space::Shared) {
    d.traits.scope = Scope::Block;
  } else {
    take_ordering(d, form);
  }
  if (Returns && d.next_is_predicate()) d.predicate_result();
  if (Returns) d.result(form.words());
  form.address = take_address(d, Where);
  if (mode < AtomicMode::Count) {
    form.operand_words = form.words();
    d.source(Type::Bits, form.words());
  }
  if (mode == AtomicMode::Swap || mode == AtomicMode::Store) d.source(Type::Bits, form.words());
  form.result_words = form.words();
  finish_memory_form(d, form, Work::Atomic);
  return atomic;
}

void query_space(Registers& r, const Operation& op, LaneMask lanes) {
  const auto form = op.form<MemoryForm>();
  LaneMask inside = 0;
  for_each_lane(lanes, [&](int lane) {
    if (space_of(address_in_lane(r, op, form.address, lane)) == form.space) inside |= 1U << lane;
  });
  for_each_lane(lanes, [&](int lane) { (*r.result(op))[lane] = inside >> lane & 1; });
  r.set_predicate(op.predicate_results[0], inside, lanes);
}

Handler decode_query_space(Decoder& d) {
  // D is the shared memory of the block's cluster, which is the block alone.
  constexpr std::array spaces{Space::Global, Space::Shared, Space::Local, Space::Shared};
  d.traits.work = Work::Shuffle;
  d.take("E");
  d.predicate_result();
  d.result();
  d.operation.set_form(MemoryForm{take_address(d, Space::Generic), spaces[d.require({"G", "S", "L", "D"})]});
  return query_space;
}

}  // namespace

Handler arrive_at_sm80_mbarrier(MemoryForm& form) {
  form.mode = static_cast<std::uint8_t>(AtomicMode::Arrive);
  form.type = static_cast<std::uint8_t>(AtomicType::U64);
  return atomic;
}

Opcodes atomic_opcodes() {
  static constexpr Opcode table[] = {
      {"ATOM", decode_atomic<Space::Generic, true>}, {"ATOMG", decode_atomic<Space::Global, true>},
      {"ATOMS", decode_atomic<Space::Shared, true>}, {"RED", decode_atomic<Space::Generic, false>},
      {"REDG", decode_atomic<Space::Global, false>}, {"QSPC", decode_query_space},
  };
  return table;
}

}  // namespace warpline::isa

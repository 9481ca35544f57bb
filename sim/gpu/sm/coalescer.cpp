#include "sim/gpu/sm/coalescer.h"

#include <bit>

namespace warpline::gpu {
namespace {

using isa::LaneMask;
using isa::Pattern;

SectorMask sectors_between(unsigned first, unsigned end) { return end > first ? (1U << end) - (1U << first) : 0; }

void add_range(std::uint64_t address, std::uint64_t end, int lanes_an_address, std::vector<LineAccess>& lines) {
  while (address < end) {
    const std::uint64_t line = address / line_bytes;
    const auto from = static_cast<unsigned>(address % line_bytes);
    const auto to = static_cast<unsigned>(std::min<std::uint64_t>(end - line * line_bytes, line_bytes));
    const SectorMask touched = sectors_between(from / sector_bytes, ceil_div(to, sector_bytes));
    const SectorMask whole = sectors_between(ceil_div(from, sector_bytes), to / sector_bytes);
    lines.push_back({static_cast<std::uint32_t>(line), touched, static_cast<SectorMask>(touched & ~whole),
                     static_cast<std::uint8_t>(sector_count(touched) * lanes_an_address)});
    address = (line + 1) * line_bytes;
  }
}

/// Finds each lane's line among `found`, adding new ones, and calls `visit` with its index and the offset in it.
template <class Visit>
int gather_lines(const isa::Access& access, LaneMask lanes, int bytes, LineAccess* found, Visit&& visit) {
  std::array<std::uint8_t, 256> index_by_hash{};  // open addressing; one more than the index
  int count = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t address = access.physical_of(std::countr_zero(lanes), bytes);
    const auto line = static_cast<std::uint32_t>(address / line_bytes);
    std::uint8_t hash = line * 0x9e3779b1U >> 24;
    while (index_by_hash[hash] != 0 && found[index_by_hash[hash] - 1].line != line) ++hash;
    const bool is_new = index_by_hash[hash] == 0;
    if (is_new) {
      found[count] = {line};
      index_by_hash[hash] = ++count;
    }
    const int index = index_by_hash[hash] - 1;
    found[index].sectors |= 1U << (address % line_bytes / sector_bytes);
    visit(index, static_cast<unsigned>(address % line_bytes));
  }
  return count;
}

void add_scattered(const isa::Access& access, LaneMask lanes, int bytes, AccessKind kind,
                   std::vector<LineAccess>& lines) {
  constexpr int sectors = line_bytes / sector_bytes, words = sector_bytes / 4;
  std::array<LineAccess, isa::warp_size> found;
  int count = 0;
  if (kind == AccessKind::Read) {
    count = gather_lines(access, lanes, bytes, found.data(), [](int, unsigned) {});
  } else if (kind == AccessKind::Write) {
    std::array<std::array<std::uint32_t, sectors>, isa::warp_size> written{};
    count = gather_lines(access, lanes, bytes, found.data(), [&](int index, unsigned offset) {
      const unsigned sector = offset / sector_bytes;
      const bool whole = (written[index][sector] |= ((1U << bytes) - 1) << offset % sector_bytes) == ~0U;
      found[index].partial = (found[index].partial & ~(1U << sector)) | unsigned(!whole) << sector;
    });
  } else {
    struct Uses {
      std::array<std::uint8_t, words> of_word;
      std::uint8_t most;
    };
    std::array<std::array<Uses, sectors>, isa::warp_size> uses{};
    count = gather_lines(access, lanes, bytes, found.data(), [&](int index, unsigned offset) {
      Uses& sector = uses[index][offset / sector_bytes];
      if (++sector.of_word[offset / 4 % words] <= sector.most) return;
      ++sector.most;
      ++found[index].passes;
    });
  }
  lines.insert(lines.end(), found.begin(), found.begin() + count);
}

/// The rule of the first CUDA chips: lane k must name item k of an aligned segment, or each lane goes alone.
void add_half_warp(const isa::Access& access, LaneMask lanes, int bytes, AccessKind kind,
                   std::vector<LineAccess>& lines) {
  constexpr int half = isa::warp_size / 2;
  if (lanes == 0) return;
  const auto segment_of = [&](LaneMask rest) {
    return access.physical_of(std::countr_zero(rest), bytes) - std::countr_zero(rest) % half * bytes;
  };
  bool in_order = bytes >= 4 && segment_of(lanes) % (half * bytes) == 0;
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) in_order &= segment_of(rest) == segment_of(lanes);
  if (in_order) return add_scattered(access, lanes, bytes, kind, lines);
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t address = access.physical_of(std::countr_zero(lanes), bytes);
    add_range(address, address + bytes, 1, lines);
  }
}

std::uint32_t offset_of(const isa::Access& access, int lane, int bytes) {
  if (access.offset_pattern == Pattern::Scattered) return access.offset[lane];
  return access.offset[0] + (access.offset_pattern == Pattern::Contiguous ? lane * bytes : 0);
}

}  // namespace

void Coalescer::global(const isa::Access& access, int bytes, AccessKind kind, std::vector<LineAccess>& lines) const {
  const LaneMask lanes = access.global_lanes;
  const std::uint64_t base = access.physical[0];
  const int first = std::countr_zero(lanes), end = std::bit_width(lanes);
  const bool unbroken = ((lanes + (lanes & -lanes)) & lanes) == 0;
  if (rule_ == LoadStoreConfig::Coalescing::HalfWarp) {
    add_half_warp(access, lanes & 0xffff, bytes, kind, lines);
    add_half_warp(access, lanes & ~0xffffU, bytes, kind, lines);
  } else if (access.global_pattern == Pattern::Uniform) {
    add_range(base, base + bytes, kind == AccessKind::Atomic ? std::popcount(lanes) : 1, lines);
  } else if (access.global_pattern == Pattern::Contiguous && unbroken) {
    add_range(base + first * bytes, base + end * bytes, 1, lines);
  } else {
    add_scattered(access, lanes, bytes, kind, lines);
  }
}

void Coalescer::local(const isa::Access& access, int bytes, AccessKind kind, std::uint32_t first_line,
                      std::vector<LineAccess>& lines) const {
  const bool common = access.offset_pattern == Pattern::Uniform && bytes >= 4;
  isa::Access word{.global_lanes = access.local_lanes,
                   .global_pattern = common ? Pattern::Contiguous : Pattern::Scattered};
  for (int part = 0; part < bytes; part += 4) {
    for (int lane = 0; lane < (common ? 1 : isa::warp_size); ++lane) {
      const std::uint32_t offset = offset_of(access, lane, bytes) + part;
      word.physical[lane] = (std::uint64_t{first_line} + offset / 4) * line_bytes + lane * 4 + offset % 4;
    }
    global(word, std::min(bytes, 4), kind, lines);
  }
}

int Coalescer::constant(const isa::Access& access, int bytes, std::vector<LineAccess>& lines) {
  if (access.offset_pattern == Pattern::Uniform) {
    lines.push_back({access.offset[0] / constant_line_bytes});
    return 1;
  }
  std::array<std::uint32_t, isa::warp_size> offsets;
  auto* end = offsets.begin();
  for (LaneMask lanes = access.constant_lanes; lanes != 0; lanes &= lanes - 1) {
    const std::uint32_t offset = offset_of(access, std::countr_zero(lanes), bytes);
    const auto shares_line = [&](std::uint32_t other) {
      return other / constant_line_bytes == offset / constant_line_bytes;
    };
    if (std::find(offsets.begin(), end, offset) != end) continue;
    if (std::none_of(offsets.begin(), end, shares_line)) lines.push_back({offset / constant_line_bytes});
    *end++ = offset;
  }
  return static_cast<int>(end - offsets.begin());
}

}  // namespace warpline::gpu

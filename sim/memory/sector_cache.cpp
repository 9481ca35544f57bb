#include "sim/memory/sector_cache.h"

#include <new>

#include "sim/core/cycle.h"

namespace warpline::memory {

// calloc leaves pages untouched until they are used, so a large cache costs nothing to a small run.
SectorCache::SectorCache(std::uint64_t lines, int ways)
    : storage_(static_cast<Line*>(std::calloc(lines + host_line_bytes / sizeof(Line), sizeof(Line)))),
      lines_(reinterpret_cast<Line*>(round_up(reinterpret_cast<std::uintptr_t>(storage_.get()), host_line_bytes))),
      most_ways_(ways) {
  if (!storage_) throw std::bad_alloc();
  reset(lines);
}

void SectorCache::reset(std::uint64_t lines) {
  if (used_) std::fill_n(lines_, size_t{sets_} * ways_, Line{});
  used_ = false;
  ways_ = static_cast<int>(std::clamp<std::uint64_t>(lines, 1, most_ways_));
  sets_ = lines / ways_;
}

}  // namespace warpline::memory

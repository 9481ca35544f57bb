#include "sim/memory/sector_cache.h"

#include <new>

namespace warpline::memory {

// calloc leaves pages untouched until they are used, so a large cache costs nothing to a small run.
SectorCache::SectorCache(std::uint64_t lines, int ways)
    : lines_(static_cast<Line*>(std::calloc(lines + 1, sizeof(Line)))), most_ways_(ways) {
  if (!lines_) throw std::bad_alloc();
  reset(lines);
}

void SectorCache::reset(std::uint64_t lines) {
  if (used_) std::fill_n(lines_.get(), size_t{sets_} * ways_, Line{});
  used_ = false;
  ways_ = static_cast<int>(std::clamp<std::uint64_t>(lines, 1, most_ways_));
  sets_ = lines / ways_;
}

}  // namespace warpline::memory

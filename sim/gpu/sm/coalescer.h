#pragma once

#include <vector>

#include "isa/access.h"
#include "sim/gpu/config.h"
#include "sim/memory/sector_cache.h"

namespace warpline::gpu {

using memory::SectorMask;

inline int sector_count(SectorMask sectors) { return 0x4332'3221'3221'2110 >> (4 * sectors) & 0xf; }

enum class AccessKind : std::uint8_t { Read, Write, Atomic };

/// The part of a warp's access that falls in one line.
struct LineAccess {
  std::uint32_t line = 0;
  SectorMask sectors = 0;
  SectorMask partial = 0;   ///< of a write: sectors that it does not cover whole
  std::uint8_t passes = 0;  ///< of an atomic: for each sector, the most lanes that name one address, summed

  std::uint8_t repeats = 0;  ///< of an atomic: the most lanes that name one address

  bool operator==(const LineAccess&) const = default;
};

/// Merges the lanes of a warp's access into requests for lines. Each function appends to `lines`, and gives the
/// number of passes that the cache needs: words of different lines that lie in one bank are read in turn.
class Coalescer {
 public:
  explicit Coalescer(LoadStoreConfig::Coalescing rule) : rule_(rule) {}

  int global(const isa::Access& access, int bytes, AccessKind kind, std::vector<LineAccess>& lines) const;
  /// The threads' stacks are interleaved word by word from `first_line`, so that a common offset coalesces.
  int local(const isa::Access& access, int bytes, AccessKind kind, std::uint32_t first_line,
            std::vector<LineAccess>& lines) const;
  static void range(std::uint64_t address, std::uint64_t bytes, std::vector<LineAccess>& lines);
  /// The lines are the constant cache's, which serves one address a pass.
  static int constant(const isa::Access& access, int bytes, std::vector<LineAccess>& lines);

 private:
  LoadStoreConfig::Coalescing rule_;
};

}  // namespace warpline::gpu

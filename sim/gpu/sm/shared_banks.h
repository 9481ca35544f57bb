#pragma once

#include "isa/access.h"

namespace warpline::gpu {

/// The last pattern that one instruction sent to the banks. Moving every lane by the same number of words keeps the
/// conflicts, and an instruction nearly always repeats its pattern, so this spares counting them again.
struct BankMemo {
  isa::LaneMask lanes = 0;
  int passes = 0;
  std::array<std::uint32_t, isa::warp_size> relative{};
};

/// Shared memory's banks: how many passes over them a warp's access takes.
class SharedBanks {
 public:
  explicit SharedBanks(int banks) : banks_(banks) {}

  /// Lanes that name one word share a pass, unless the access is `atomic`.
  int passes(const isa::Access& access, int bytes, bool atomic, BankMemo& memo) const;
  /// The passes of a whole warp's access without conflicts.
  int least_passes(int bytes) const;

 private:
  using Offsets = std::array<std::uint32_t, isa::warp_size>;

  int count_passes(const Offsets& offsets, isa::LaneMask lanes, int bytes, bool atomic) const;
  int deepest_bank(const Offsets& offsets, isa::LaneMask lanes, int bytes, bool atomic) const;

  int banks_;
};

}  // namespace warpline::gpu

#pragma once

#include <vector>

#include "isa/module.h"
#include "isa/program.h"
#include "sim/gpu/config.h"
#include "sim/gpu/sm/coalescer.h"
#include "sim/gpu/sm/shared_banks.h"
#include "sim/gpu/sm/token.h"

namespace warpline::gpu {

/// How many registers an instruction reads from the even bank, and from the odd one.
using BankReads = std::array<std::uint8_t, 2>;

/// What issuing an instruction takes on one GPU, worked out once.
struct alignas(64) InstructionTiming {
  static constexpr std::uint32_t no_constant = ~0U;
  static constexpr std::uint8_t no_ring = 0xff;

  enum class Action : std::uint8_t {
    Compute,
    Constant,
    Read,
    Write,
    Atomic,
    Shuffle,
    Fence,
    Invalidate,
    Sleep,
    Retire
  };

  /// In a kernel whose asynchronous copies report to mbarriers.
  enum MbarrierRole : std::uint8_t { Copies = 1, Signals = 2, Polls = 4 };

  /// Tokens that must be free to issue; that are held until its result; and until its sources have been read.
  TokenList waits() const { return {tokens, wait_count}; }
  TokenList results() const { return {tokens + wait_count, result_count}; }
  TokenList sources() const { return {tokens + wait_count + result_count, source_count}; }
  bool accesses_memory() const { return action >= Action::Constant && action <= Action::Shuffle; }

  const TokenId* tokens = nullptr;
  std::uint8_t wait_count = 0, result_count = 0, source_count = 0;
  Action action = Action::Compute;
  Pipe pipe = Pipe::None;
  std::uint8_t stall = 1;  ///< cycles to the warp's next issue
  Stall result_stall = Stall::Wait;
  std::uint8_t access_bytes = 0;
  std::uint32_t index = 0;                    ///< in the program
  std::uint32_t latency = 0;                  ///< of its result; in the load/store unit, until its sources are read
  std::uint32_t constant_line = no_constant;  ///< of a constant operand
  std::uint16_t pipe_cycles = 0;
  bool may_leave_sm = false, bypasses_l1 = false, returns_data = false, floating_point = false;
  bool is_bulk = false;
  std::uint8_t mbarrier_roles = 0;
  AccessKind access_kind = AccessKind::Read;
  BankSharing bank_sharing = BankSharing::Words;
  std::uint8_t send_cycles = 0;  ///< from its dispatcher to the load/store unit

  std::uint8_t joins_ring = no_ring;  ///< the counter whose open group this instruction belongs to
  bool closes_group = false;
  std::uint8_t waited_rings = 0;                        ///< a bit a counter
  std::uint8_t limited_ring = no_ring, ring_limit = 0;  ///< so many of this counter's latest groups may stay in flight

  /// After another warp, and after its own, when the reuse cache holds what that left there.
  std::array<BankReads, 2> bank_reads{};
  bool yields = false;
  /// It needs nothing but a pipe of its dispatcher's own, and holds no token.
  bool is_simple = false;
};

/// A kernel's instructions as one GPU's SMs see them.
class KernelTiming {
 public:
  /// Throws an InputError for an instruction that needs hardware which the GPU lacks.
  KernelTiming(const GpuConfig& config, const isa::Kernel& kernel, const isa::Program& program);
  KernelTiming(const KernelTiming&) = delete;
  KernelTiming& operator=(const KernelTiming&) = delete;

  const std::vector<InstructionTiming>& instructions() const { return instructions_; }
  /// How many tokens each warp needs.
  size_t token_count() const { return token_count_; }
  bool uses_scoreboard() const { return uses_scoreboard_; }
  /// Calls printf, malloc, free or assert.
  bool makes_system_calls() const { return makes_system_calls_; }

 private:
  bool uses_scoreboard_, makes_system_calls_ = false;
  std::vector<InstructionTiming> instructions_;
  std::vector<TokenId> tokens_;
  size_t token_count_ = tokens::first_ring;
};

}  // namespace warpline::gpu

#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "isa/access.h"
#include "isa/block.h"
#include "isa/fault.h"
#include "isa/operation.h"
#include "isa/paths.h"
#include "sim/core/cycle.h"

namespace warpline::isa {

/// All of a warp that instructions can see. The Registers given to a handler are always part of one.
struct WarpContext : Registers {
  static WarpContext& of(Registers& registers) { return static_cast<WarpContext&>(registers); }

  std::uint32_t index_of(const Operation& operation) const { return static_cast<std::uint32_t>(&operation - code); }
  Dim3 thread_index(int lane) const;
  /// Throws a Fault that says `what`, then the instruction, the thread and the block.
  [[noreturn]] void fault(Fault::Kind kind, const Operation& operation, int lane, const std::string& what,
                          const std::string& detail = {}) const;
  /// Moves on to another path if the operation has left no lane active.
  void reschedule(const Operation& operation);
  void yield(const Operation& operation) {
    paths.yield();
    reschedule(operation);
  }

  const Operation* code = nullptr;
  Block* block = nullptr;
  std::atomic<const Allocation*>* recent_allocations = nullptr;
  std::span<std::byte> shared;
  int results_awaited = 0;  ///< from the ordered queue
  int index = 0;            ///< in the block
  Paths paths;

  Access accessed;
  std::span<Row> stack;                 ///< a row a word, so that lanes are interleaved
  const Row* thread_indices = nullptr;  ///< x, y and z
  BarrierRequest request;
  std::uint32_t barrier_result = 0;
  int slot = 0;
  Cycle cycle = 0;
  std::uint64_t nanoseconds = 0;
  std::uint32_t sleep = 0;
};

}  // namespace warpline::isa

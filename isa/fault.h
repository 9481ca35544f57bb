#pragma once

#include <cstdint>
#include <string>

#include "sim/core/error.h"

namespace warpline::isa {

/// The simulated program did something that stops a real GPU too.
class Fault : public WorkFailure {
 public:
  enum class Kind : std::uint8_t {
    IllegalAddress,
    Misaligned,
    InvalidAddressSpace,
    IllegalInstruction,
    InvalidProgramCounter,
    Assert,
    Trap,
    Deadlock,
    StackOverflow,
  };

  Fault(Kind what, const std::string& message) : WorkFailure(message), kind(what) {}

  Kind kind;
};

}  // namespace warpline::isa

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isa/module.h"
#include "isa/operation.h"
#include "isa/traits.h"

namespace warpline::isa {

class Instruction {
 public:
  Instruction(const Module& module, const CodeLine& line, std::uint32_t offset, Traits traits)
      : module_(&module), line_(&line), offset_(offset), traits_(std::move(traits)) {}

  const Traits& traits() const { return traits_; }
  const std::string& text() const { return line_->text; }
  /// The byte address from the kernel's start. Functions in other sections follow the kernel.
  std::uint32_t offset() const { return offset_; }
  /// `file:line`, or empty for code compiled without line information.
  std::string source_line() const;

 private:
  const Module* module_;
  const CodeLine* line_;
  std::uint32_t offset_;
  Traits traits_;
};

/// What a row of a launch's literal table holds in every lane.
struct Literal {
  std::uint32_t value = 0;  ///< or the byte offset in `bank`
  std::optional<std::uint8_t> bank;

  auto operator<=>(const Literal&) const = default;
};

/// A run of instructions and the address at which jumps and calls find it.
struct CodeRange {
  std::uint64_t address = 0;
  std::uint32_t first = 0, count = 0;
};

/// A kernel and all that it may call, decoded.
struct Program {
  /// Each section's code is followed by one instruction that faults.
  std::vector<Instruction> instructions;
  std::vector<Operation> operations;  ///< one an instruction
  std::vector<Literal> literals;
  std::vector<CodeRange> code;
  std::uint32_t register_rows = 0;
  std::uint32_t first_uniform_row = 0;
  bool uses_stack = false, uses_heap = false;

  std::optional<std::uint32_t> index_at(std::uint64_t address) const;
};

}  // namespace warpline::isa

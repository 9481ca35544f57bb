#include "isa/program.h"

namespace warpline::isa {

std::string Instruction::source_line() const {
  if (line_->source_file < 0) return {};
  return module_->source_files[line_->source_file] + ":" + std::to_string(line_->source_line);
}

std::optional<std::uint32_t> Program::index_at(std::uint64_t address) const {
  if (address % Module::instruction_bytes != 0) return std::nullopt;
  for (const CodeRange& range : code) {
    const std::uint64_t index = (address - range.address) / Module::instruction_bytes;
    if (index <= range.count) return range.first + index;
  }
  return std::nullopt;
}

}  // namespace warpline::isa

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "isa/memory.h"
#include "isa/module.h"
#include "isa/program.h"

namespace warpline::isa {

struct LoadedVariable {
  std::uint64_t address = 0, bytes = 0;
};

/// A module in a GPU's memory, which must outlive it: its variables and constant banks, allocated and relocated.
/// Managed variables are host-visible.
class LoadedModule {
 public:
  LoadedModule(std::shared_ptr<const Module> module, GlobalMemory& memory);

  const Module& module() const { return *module_; }
  GlobalMemory& memory() const { return memory_; }

  std::optional<LoadedVariable> variable(std::string_view symbol) const;
  /// Decodes the kernel on the first call. Throws an InputError that names any instruction that cannot be simulated.
  const Program& program(const Kernel& kernel);

  /// The kernel's own bank of this number, or else the module's; null if there is neither.
  const Allocation* constant_bank(const Kernel& kernel, int bank) const;

 private:
  void initialise(size_t section);
  /// An address, or an offset in a constant bank or in shared memory.
  std::optional<std::int64_t> value_of(std::string_view symbol) const;

  std::shared_ptr<const Module> module_;
  GlobalMemory& memory_;
  std::vector<std::uint64_t> addresses_;  ///< by section; zero if it is not loaded
  OwnedMemory owned_;
  std::map<size_t, Program> programs_;  ///< by the kernel's section
};

}  // namespace warpline::isa

#include "isa/loaded_module.h"

#include <algorithm>
#include <cstring>

#include "isa/decode/program_builder.h"
#include "isa/listing/text.h"
#include "sim/core/error.h"

namespace warpline::isa {

LoadedModule::LoadedModule(std::shared_ptr<const Module> module, GlobalMemory& memory)
    : module_(std::move(module)), memory_(memory), addresses_(module_->sections.size()), owned_(memory) {
  for (size_t number = 0; number < addresses_.size(); ++number) {
    const Section& section = module_->sections[number];
    const bool parameters = section.name.starts_with(".nv.constant0");
    if (!section.is_global() && (!section.is_constant() || parameters)) continue;
    const bool managed = std::ranges::any_of(module_->variables, [&](const Variable& variable) {
      return variable.managed && module_->symbols.at(variable.name).section == number;
    });
    addresses_[number] = owned_.allocate(section.size, managed).address;
  }
  for (size_t number = 0; number < addresses_.size(); ++number) {
    if (addresses_[number] != 0) initialise(number);
  }
}

void LoadedModule::initialise(size_t number) {
  const Section& section = module_->sections[number];
  std::byte* bytes = memory_.bytes(addresses_[number], section.size).data();
  std::ranges::copy(std::as_bytes(std::span(section.data)), bytes);
  // A function that is missing only matters to the kernels that call it, and they are refused.
  const Resolver resolve = [&](std::string_view symbol) {
    const auto value = value_of(symbol);
    return !value && module_->functions.contains(symbol) ? 0 : value;
  };
  for (const Relocation& relocation : section.relocations) {
    try {
      const std::int64_t value = evaluate(relocation.expression, resolve);
      std::memcpy(bytes + relocation.offset, &value, relocation.bytes);
    } catch (const InputError& error) {
      throw InputError({module_->source_name, relocation.listing_line}, error.what());
    }
  }
}

std::optional<std::int64_t> LoadedModule::value_of(std::string_view symbol) const {
  const bool generic = symbol.ends_with("@generic");
  if (generic) symbol = take_until(symbol, '@');
  if (const auto address = resolve_code_symbol(*module_, symbol)) return address;
  const auto found = module_->symbols.find(symbol);
  if (found == module_->symbols.end()) return std::nullopt;
  const auto [section, offset] = found->second;
  return module_->sections[section].is_constant() && !generic ? offset : addresses_[section] + offset;
}

std::optional<LoadedVariable> LoadedModule::variable(std::string_view symbol) const {
  const auto found = std::ranges::find(module_->variables, symbol, &Variable::name);
  if (found == module_->variables.end()) return std::nullopt;
  const auto [section, offset] = module_->symbols.at(found->name);
  return LoadedVariable{addresses_[section] + offset, found->bytes};
}

const Program& LoadedModule::program(const Kernel& kernel) {
  if (const auto found = programs_.find(kernel.section); found != programs_.end()) return found->second;
  Program program = build_program(*module_, kernel, [&](std::string_view symbol) { return value_of(symbol); });
  return programs_[kernel.section] = std::move(program);
}

const Allocation* LoadedModule::constant_bank(const Kernel& kernel, int bank) const {
  const std::string name = ".nv.constant" + std::to_string(bank);
  auto found = module_->section_numbers.find(name + "." + kernel.name);
  if (found == module_->section_numbers.end()) found = module_->section_numbers.find(name);
  return found == module_->section_numbers.end() ? nullptr : memory_.find(addresses_[found->second]);
}

}  // namespace warpline::isa

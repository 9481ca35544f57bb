#include "isa/module.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "isa/listing/text.h"

namespace warpline::isa {

const Kernel* Module::find_kernel(std::string_view symbol) const {
  const auto found = std::ranges::find(kernels, symbol, &Kernel::name);
  return found == kernels.end() ? nullptr : &*found;
}

const Section* Module::find_section(std::string_view name) const {
  const auto found = section_numbers.find(name);
  return found == section_numbers.end() ? nullptr : &sections[found->second];
}

std::string Module::local_label(const Section& section, std::string_view label) {
  return section.name + ":" + upper_case(label);
}

std::optional<std::int64_t> Module::offset_of(std::string_view symbol) const {
  const auto found = symbols.find(symbol);
  return found == symbols.end() ? std::nullopt : std::optional(found->second.offset);
}

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    &std::free);
  return name ? name.get() : symbol;
}

}  // namespace warpline::isa

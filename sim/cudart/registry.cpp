#include "sim/cudart/registry.h"

#include <dlfcn.h>

#include <utility>

#include "sim/core/error.h"
#include "sim/cudart/error.h"
#include "sim/toolkit/code.h"
#include "sim/toolkit/elf_file.h"
#include "sim/toolkit/fatbin.h"

namespace warpline::cudart {

Binary& Registry::add_binary(const void* fatbin) { return binaries_.emplace_back(Binary{fatbin}); }

void Registry::remove_binary(const Binary& binary) {
  std::erase_if(symbols_, [&](const auto& entry) { return entry.second.binary == &binary; });
  binaries_.remove_if([&](const Binary& other) { return &other == &binary; });
}

void Registry::add_symbol(Binary& binary, const void* host_address, std::string symbol) {
  // Each file that instantiates a template announces it under the same address; the first stands.
  symbols_.try_emplace(host_address, Symbol{&binary, std::move(symbol)});
}

void Registry::load(Binary& binary, Device& device) {
  if (binary.loaded) return;
  if (!binary.code.module) {
    Dl_info owner{};
    const std::string origin = dladdr(binary.fatbin, &owner) ? owner.dli_fname : "the program";
    binary.code =
        toolkit::load_fatbin(toolkit::fatbin_at(binary.fatbin), device.properties().compute_capability, origin);
    binary.source_architecture = toolkit::ElfFile(std::string_view(binary.code.cubin)).cuda_architectures()->source;
  }
  if (binary.code.module->symbols.contains("__cudaCDP2LaunchDeviceV2")) {
    throw InputError("the program's kernels launch kernels, and dynamic parallelism is not simulated");
  }
  binary.loaded = device.load(binary.code);
  for (const auto& [pointer, symbol] : binary.managed) {
    if (const auto range = device.variable(*binary.loaded, symbol)) *pointer = reinterpret_cast<void*>(range->address);
  }
}

Function& Registry::function(const void* host_address, Device& device) {
  require(symbols_.contains(host_address), Error::InvalidResourceHandle);
  auto& [binary, name, function] = symbols_.at(host_address);
  load(*binary, device);
  if (!function.kernel) function = {binary, binary->code.module->find_kernel(name)};
  require(function.kernel != nullptr, Error::InvalidDeviceFunction);
  return function;
}

DeviceRange Registry::variable(const void* host_address, Device& device) {
  std::optional<DeviceRange> range;
  if (const auto found = symbols_.find(host_address); found != symbols_.end()) {
    load(*found->second.binary, device);
    range = device.variable(*found->second.binary->loaded, found->second.name);
  }
  // The host's code names a managed variable by its real address.
  for (const Binary& binary : binaries_) {
    for (const auto& [pointer, symbol] : binary.managed) {
      if (binary.loaded && *pointer == host_address) range = device.variable(*binary.loaded, symbol);
    }
  }
  require(range.has_value(), Error::InvalidSymbol);
  return *range;
}

std::vector<Binary*> Registry::unload() {
  for (auto& [address, symbol] : symbols_) symbol.function = {};
  std::vector<Binary*> in_use;
  for (Binary& binary : binaries_) {
    if (std::exchange(binary.loaded, std::nullopt) && !binary.managed.empty()) in_use.push_back(&binary);
  }
  return in_use;
}

}  // namespace warpline::cudart

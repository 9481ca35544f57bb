#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "isa/traits.h"

namespace warpline::isa {

// Fixed parts of the address space that kernels see. They lie where a host keeps no data, below device memory.

/// The high words of generic addresses in shared and local memory.
inline constexpr std::uint32_t shared_window = 0x10, local_window = 0x11;

/// Where a generic address leads.
constexpr Space space_of(std::uint64_t address) {
  return address >> 32 == shared_window ? Space::Shared : address >> 32 == local_window ? Space::Local : Space::Global;
}

/// Each code section of a module has 4 GiB of addresses.
constexpr std::uint64_t code_address(std::uint64_t section) { return (0x10000 + section) << 32; }

/// The functions that the system provides. Each has an address and no code.
inline constexpr std::array<std::string_view, 4> system_functions{"vprintf", "__assertfail", "malloc", "free"};
inline constexpr std::uint64_t first_system_function = std::uint64_t{0x12} << 32;

}  // namespace warpline::isa

#pragma once

#include <filesystem>

namespace warpline::exec {

/// Throws an InputError that says what to do, if the way that a program or library was linked would take its GPU work
/// past the drop-in runtime.
void check_linkage(const std::filesystem::path& file);

/// The same for a file that was caught reaching for NVIDIA's driver. It always throws.
[[noreturn]] void refuse_driver_user(const std::filesystem::path& file);

}  // namespace warpline::exec

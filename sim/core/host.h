#pragma once

// Hints for the host's processor. None changes a result.

#include <cstddef>

/// For the few loops in which a simulation spends its time: inlines all that they call and, on x86-64, adds a version
/// for processors with AVX2 and BMI2 that is chosen when the program starts.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WARPLINE_HOT_LOOP [[gnu::flatten, gnu::target_clones("default", "arch=x86-64-v3")]]
#else
#define WARPLINE_HOT_LOOP [[gnu::flatten]]
#endif

namespace warpline {

inline constexpr std::size_t host_line_bytes = 64;

/// Starts to bring memory into the host's cache, so that several misses overlap.
inline void prefetch(const void* start, std::size_t bytes = 1) {
  for (std::size_t offset = 0; offset < bytes; offset += host_line_bytes) {
    __builtin_prefetch(static_cast<const char*>(start) + offset);
  }
}

}  // namespace warpline

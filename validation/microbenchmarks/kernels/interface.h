// What the microbenchmark kernels and their host code share.
#pragma once

namespace warpline::validation {

/// What one warp leaves behind; `sample` leaves one an access.
struct Stamp {
  unsigned long long start, end;  ///< its SM's clock

  unsigned sm;
  unsigned sink;  ///< keeps the measured work alive
};

inline constexpr int sm_words = 4;

/// The only parameter of every kernel. On step i, lane l of the grid's warp w touches the byte
/// (w * warp_stride + i * step) mod span + (l / group) * lane_stride + (l mod group) * width.
struct Arguments {
  unsigned long long data = 0, stamps = 0;
  unsigned long long span = 4096;
  unsigned step = 0, warp_stride = 0, lane_stride = 0, group = 32;
  unsigned repeats = 16;                       ///< trips of the timed loop
  unsigned passes = 2;                         ///< runs of that loop: the last is timed, the others warm the caches
  unsigned zero = 0;                           ///< hidden from the compiler
  unsigned long long idle_sms[sm_words] = {};  ///< a bit for each SM that sits out
};

inline constexpr int chain_length = 128;      ///< instructions a trip in the pipe kernels
inline constexpr int burst = 8;               ///< independent accesses a trip in the throughput kernels
inline constexpr int code_page_bytes = 4096;  ///< the step in which `code` varies its length
inline constexpr int code_pages = 64;

}  // namespace warpline::validation

// The timing loop that every microbenchmark shares.
#pragma once

using namespace warpline::validation;
using u32 = unsigned;
using u64 = unsigned long long;

#define KERNEL(name) extern "C" __global__ void __launch_bounds__(1024, 1) name(const Arguments a)
#define INLINE __device__ __forceinline__

INLINE u32 lane() { return threadIdx.x % 32; }
INLINE u32 grid_warp() { return blockIdx.x * ((blockDim.x + 31) / 32) + threadIdx.x / 32; }

INLINE u32 sm() {
  u32 id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

INLINE bool sits_out(const Arguments& a) {
  u64 word = 0;
#pragma unroll
  for (int i = 0; i < sm_words; ++i) word |= sm() / 64 == i ? a.idle_sms[i] : 0;
  return word >> sm() % 64 & 1;
}

struct Interval {
  u64 start, end;
};

template <class Trip, class Finish>
INLINE Interval timed(const Arguments& a, Trip trip, Finish finish) {
  Interval interval;
  u32 passes = a.passes;
#pragma unroll 1
  do {
    u32 left = a.repeats;
    // The first barrier would let the clock read overtake it.
    __syncthreads();
    __syncthreads();
    interval.start = clock64();
#pragma unroll 1
    do trip();
    while (--left);
    finish();
    interval.end = clock64();
  } while (--passes);
  return interval;
}

template <class Trip>
INLINE Interval timed(const Arguments& a, Trip trip) {
  return timed(a, trip, [] {});
}

INLINE void stamp(const Arguments& a, Interval interval, u32 sink) {
  Stamp* mine = static_cast<Stamp*>(__cvta_global_to_generic(a.stamps)) + grid_warp();
  if (lane() == 0) *mine = {interval.start, interval.end, sm(), sink};
}

template <int count, class Body>
INLINE void unrolled(Body body) {
#pragma unroll
  for (int i = 0; i < count; ++i) body(i);
}

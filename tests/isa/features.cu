// Kernels that check themselves, for what only a compiler's own code can show. Each runs as 2 blocks of 64 threads,
// with zeroed scratch memory. A failed CHECK leaves its line in *failed.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>

#include <cassert>
#include <cstdio>

namespace cg = cooperative_groups;

#define KERNEL(name) extern "C" __global__ void name(int* failed, int* scratch)
#define CHECK(condition) \
  if (!(condition)) *failed = __LINE__

__device__ int table[4] = {10, 11, 12, 13};
__device__ int* into_table = &table[2];
__constant__ int primes[4] = {2, 3, 5, 7};

__noinline__ __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__noinline__ __device__ int triple(int n) { return 3 * n; }
__device__ int (*functions[2])(int) = {fibonacci, triple};

struct Shape {
  __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

KERNEL(calls) {
  const int t = threadIdx.x, expected[] = {0, 1, 1, 2, 3, 5, 8, 13};
  CHECK(functions[t & 1](t % 8) == (t & 1 ? 3 * (t % 8) : expected[t % 8]));
  Shape* shape = t % 3 == *scratch ? new Square : new Shape;
  CHECK(shape->corners() == (t % 3 == 0 ? 4 : 0));
  free(shape);
}

KERNEL(spaces) {
  __shared__ int shared[64];
  const int t = threadIdx.x;
  int local[2] = {t, -t};
  shared[t] = 2 * t;
  const int* volatile places[] = {&shared[t], &local[t & 1], into_table, &primes[3]};
  const int* place = places[t % 4];
  CHECK(*place == (t % 4 == 0 ? 2 * t : t % 4 == 1 ? -t : t % 4 == 2 ? 12 : 7));
  CHECK(__isShared(place) == (t % 4 == 0) && __isLocal(place) == (t % 4 == 1) && __isConstant(place) == (t % 4 == 3));
}

KERNEL(jump_table) {
  volatile int* own = scratch + blockIdx.x * 64 + threadIdx.x;
  switch (threadIdx.x % 6) {
    case 0:
      *own = 5;
    case 1:
      *own = *own + 7;
      break;
    case 2:
      *own = *own ^ 9;
    case 3:
      *own = *own * 3;
      break;
    case 4:
      *own = *own - 1;
      break;
  }
  const int expected[] = {12, 7, 27, 0, -1, 0};
  CHECK(*own == expected[threadIdx.x % 6]);
}

KERNEL(divergent_collectives) {
  const int lane = threadIdx.x % 32;
  const int got = lane & 1 ? __shfl_sync(~0U, lane, 4) : __shfl_sync(~0U, 3 * lane + *scratch, 5);
  CHECK(got == (lane & 1 ? 12 : 5));
  const unsigned peers = __match_any_sync(~0U, lane % 4);
  CHECK(peers == 0x11111111U << lane % 4);
  CHECK(__ballot_sync(peers, lane < 16) == (peers & 0xffff));
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  CHECK(cg::reduce(tile, lane, cg::plus<int>()) == 28 + lane / 8 * 64);
  if (lane % 3 == 0) CHECK(cg::reduce(cg::coalesced_threads(), 1, cg::plus<int>()) == 11);
  CHECK(__syncthreads_count(lane < 5) == 10 && __syncthreads_or(lane == 9) && !__syncthreads_and(lane));
}

KERNEL(tiles_of_several_warps) {
  __shared__ cg::block_tile_memory<64> memory;
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
  CHECK(cg::reduce(tile, int(threadIdx.x), cg::plus<int>()) == 2016);
}

KERNEL(locks_and_grid_sync) {
  while (atomicCAS(scratch, 0, 1) != 0) {
  }
  __threadfence();
  scratch[1] = scratch[1] + 1;
  __threadfence();
  atomicExch(scratch, 0);
  cg::this_grid().sync();
  CHECK(scratch[1] == 128);
}

KERNEL(shared_atomics) {
  __shared__ float sum;
  __shared__ unsigned long long wide;
  __shared__ volatile int turn;
  if (threadIdx.x == 0) sum = wide = turn = 0;
  __syncthreads();
  float* volatile generic = &sum;
  atomicAdd(generic, 0.5F);
  atomicAdd(&wide, 1ULL << 31);
  if (threadIdx.x == 63) turn = 1;
  while (turn == 0) {
  }
  __syncthreads();
  CHECK(sum == 32 && wide == 1ULL << 37);
}

KERNEL(asynchronous_copies) {
  __shared__ alignas(16) int shared[64][4];
  __shared__ __mbarrier_t barrier;
  const int t = threadIdx.x;
  int* own = scratch + 4 * (blockIdx.x * 64 + t);
  for (int i = 0; i < 4; ++i) own[i] = t + i;
  if (t == 0) __mbarrier_init(&barrier, 64);
  __syncthreads();
  for (int phase = 0; phase < 3; ++phase) {
    __pipeline_memcpy_async(shared[t], own, 16, 4 * phase);
    __pipeline_arrive_on(&barrier);
    const auto token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {
    }
    CHECK(shared[63 - t][1] == 64 - t && shared[63 - t][3] == (phase == 0 ? 66 - t : 0));
    __syncthreads();
  }
}

KERNEL(prints) {
  if (threadIdx.x == 3) printf("%d %s %.1f %lu %c\n", blockIdx.x, "of", 2.0F, 1UL << 40, 'x');
}

KERNEL(asserts) { assert(threadIdx.x != 7); }

struct Pair {
  int first, second;
};

extern "C" __global__ void parameter_address(int* failed, int*, const __grid_constant__ Pair pair) {
  const int* volatile place = &pair.second;
  CHECK(*place == 6);
}

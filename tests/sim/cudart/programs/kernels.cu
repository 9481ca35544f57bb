// Kernels that lean on the system or on each other, and kernels that go wrong.
#include <cooperative_groups.h>

#include <cassert>
#include <thread>

#include "check.h"

__global__ void greet(const char* name) { printf("%s %d %.2f %llx\n", name, threadIdx.x, 1.5f, 1ull << 40); }
__device__ char world[] = "world";

void prints() {
  char* name;
  OK(cudaGetSymbolAddress(reinterpret_cast<void**>(&name), world));
  printf("before\n");
  greet<<<1, 2>>>(name);
  OK(cudaDeviceSynchronize());
  printf("after\n");
}

__global__ void use_heap(int* got, size_t bytes) {
  int* own = static_cast<int*>(malloc(bytes));
  if (!own) return;
  *own = 1;
  atomicAdd(got, atomicAdd(own, 0));
  free(own);
}

void heap() {
  int* got = managed(2);
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  use_heap<<<1, 1>>>(got, 16 << 20);
  use_heap<<<1, 1>>>(got + 1, 64 << 20);
  use_heap<<<2, 40>>>(got, 100);
  OK(cudaDeviceSynchronize());
  CHECK(got[0] == 81 && got[1] == 0);
}

__device__ __noinline__ int descend(int depth) {
  volatile int kept[8];
  kept[depth % 8] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + kept[depth % 8];
}
__global__ void recurse(int* sum, int depth) { *sum = descend(depth); }

void deep_stack() {
  int* sum = managed();
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 32 << 10));
  recurse<<<1, 1>>>(sum, 200);
  OK(cudaDeviceSynchronize());
  CHECK(*sum == 20100);
}

__global__ void count_under_lock(int* lock, volatile int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

void spin_lock() {
  int* words = managed(2);
  count_under_lock<<<3, 40>>>(words, words + 1);
  OK(cudaDeviceSynchronize());
  CHECK(words[1] == 120);
}

__global__ void sum_across_grid(int* values) {
  values[1 + blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0) atomicAdd(values, values[gridDim.x - blockIdx.x]);
}

void cooperative() {
  int* values = managed(201);
  void* arguments[] = {&values};
  OK(cudaLaunchCooperativeKernel(sum_across_grid, 200, 64, arguments));
  OK(cudaDeviceSynchronize());
  CHECK(values[0] == 19900);
}

__global__ void wait_for(volatile int* flag, int value) {
  if (threadIdx.x == 0) atomicAdd(const_cast<int*>(flag), 1);
  while (*flag < value) {
  }
}

void kernels_meet() {
  int* flag = managed();
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) OK(cudaStreamCreate(&stream));
  wait_for<<<1, 1>>>(flag, 1);
  OK(cudaDeviceSynchronize());
  for (cudaStream_t stream : streams) wait_for<<<1, 1, 0, stream>>>(flag, 3);
}

__global__ void spin_until(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}
void long_spin() { spin_until<<<1, 32>>>(5'000'000); }

// Faults.

__global__ void poke(int* values, int index) { values[index + threadIdx.x] = 1; }

int* device_ints(int count) {
  int* values;
  OK(cudaMalloc(&values, count * sizeof(int)));
  return values;
}

void out_of_bounds() {
  poke<<<1, 1>>>(device_ints(64), 0);
  poke<<<1, 8>>>(device_ints(64), 57);
}

void misaligned() { poke<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(device_ints(2)) + 1), 0); }

__global__ void insist(int wanted) { assert(threadIdx.x != wanted); }
void asserts() { insist<<<1, 4>>>(2); }

__global__ void trap() { __trap(); }
void traps() { trap<<<1, 1>>>(); }

void stack_overflow() { recurse<<<1, 1>>>(managed(), 200); }

void too_many_blocks() { wait_for<<<1000, 1024>>>(device_ints(1), 1000); }

__global__ void meet_by_vote(volatile int* count) {
  if (threadIdx.x == 0) atomicAdd(const_cast<int*>(count), 1);
  while (!__syncthreads_or(*count >= gridDim.x)) {
  }
}
void too_many_voters() { meet_by_vote<<<1000, 64, 47 << 10>>>(device_ints(1)); }

__global__ void meet_by_flag(volatile int* count) {
  __shared__ bool done;
  if (threadIdx.x == 0) atomicAdd(const_cast<int*>(count), 1);
  do {
    __syncthreads();
    if (threadIdx.x == 0) done = *count >= gridDim.x;
    __syncthreads();
  } while (!done);
}
void too_many_flags() { meet_by_flag<<<1000, 64, 47 << 10>>>(device_ints(1)); }

// Kernels that wait for the host.

cudaStream_t new_stream() {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void released_by_thread() {
  int* flag = device_ints(1);
  wait_for<<<1, 1>>>(flag, 2);
  std::thread other([=] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    const cudaStream_t stream = new_stream();
    wait_for<<<1, 1, 0, stream>>>(flag, 2);
    OK(cudaStreamSynchronize(stream));
  });
  OK(cudaDeviceSynchronize());
  other.join();
}

void released_after_query() {
  int* flag = device_ints(1);
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  wait_for<<<1, 1>>>(flag, 2);
  OK(cudaEventRecord(event));
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  CHECK(cudaEventQuery(event) == cudaErrorNotReady);
  OK(cudaGetLastError());
  OK(cudaMemsetAsync(flag, 1, sizeof(int), new_stream()));
  OK(cudaEventSynchronize(event));
}

void released_through_memory() {
  volatile int* flag = managed();
  wait_for<<<1, 1>>>(flag, 2);
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  *flag = 2;
  OK(cudaDeviceSynchronize());
}

__global__ void split_barrier() {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;");
  } else {
    asm volatile("bar.sync 2, 64;");
  }
}
void stuck_barrier() { split_barrier<<<1, 64>>>(); }

int main(int, char** argv) {
  return run_case(
      argv, {CASE(prints), CASE(heap), CASE(deep_stack), CASE(spin_lock), CASE(cooperative), CASE(kernels_meet),
             CASE(long_spin), CASE(out_of_bounds), CASE(misaligned), CASE(asserts), CASE(traps), CASE(stack_overflow),
             CASE(too_many_blocks), CASE(stuck_barrier), CASE(too_many_voters), CASE(too_many_flags),
             CASE(released_by_thread), CASE(released_after_query), CASE(released_through_memory)});
}

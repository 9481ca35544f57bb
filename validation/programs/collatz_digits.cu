// Divergent 64-bit integer loops: Collatz trajectories, then digit sums of their peaks in varying bases.
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void require_success(cudaError_t e, const char* what) {
  if (e != cudaSuccess) {
    fprintf(stderr, "%s failed with %s\n", what, cudaGetErrorName(e));
    exit(2);
  }
}
#define CU_TRY(x) require_success((x), #x)

static uint32_t xorshift() {
  static uint32_t x = 766609u;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return x;
}

static unsigned long long fnv1a(const void* data, size_t bytes) {
  const unsigned char* p = (const unsigned char*)data;
  unsigned long long h = 0xcbf29ce484222325ull;
  for (size_t i = 0; i < bytes; i++) h = (h ^ p[i]) * 0x100000001b3ull;
  return h;
}

__global__ void collatz(const uint32_t* start, uint32_t* steps, uint64_t* peaks, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint64_t v = start[i], peak = v;
  uint32_t count = 0;
  for (; v != 1 && count < 1000; count++) {
    v = (v % 2 == 0) ? v / 2 : 3 * v + 1;
    if (v > peak) peak = v;
  }
  steps[i] = count;
  peaks[i] = peak;
}

__device__ __noinline__ uint32_t digit_sum(uint64_t v, uint64_t base) {
  uint32_t sum = 0;
  for (; v != 0; v /= base) sum += v % base;
  return sum;
}

__global__ void digit_sums(const uint64_t* peaks, const uint32_t* steps, uint32_t* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = digit_sum(peaks[i] * 1000003, 2 + steps[i] % 15) ^ digit_sum(peaks[i], 3 + i % 8) << 16;
}

int main() {
  const int n = 40000;
  std::vector<uint32_t> start(n);
  for (size_t i = 0; i < start.size(); i++) start[i] = xorshift() | 1;
  uint32_t* d_start;
  CU_TRY(cudaMalloc(&d_start, start.size() * sizeof(uint32_t)));
  CU_TRY(cudaMemcpy(d_start, start.data(), start.size() * sizeof(uint32_t), cudaMemcpyHostToDevice));
  uint32_t* d_steps;
  CU_TRY(cudaMalloc(&d_steps, n * sizeof(uint32_t)));
  uint64_t* d_peaks;
  CU_TRY(cudaMalloc(&d_peaks, n * sizeof(uint64_t)));
  uint32_t* d_digits;
  CU_TRY(cudaMalloc(&d_digits, n * sizeof(uint32_t)));

  collatz<<<(n + 127) / 128, 128>>>(d_start, d_steps, d_peaks, n);
  CU_TRY(cudaGetLastError());
  CU_TRY(cudaDeviceSynchronize());
  digit_sums<<<(n + 127) / 128, 128>>>(d_peaks, d_steps, d_digits, n);
  CU_TRY(cudaGetLastError());
  CU_TRY(cudaDeviceSynchronize());

  std::vector<uint32_t> h_steps(n);
  CU_TRY(cudaMemcpy(h_steps.data(), d_steps, h_steps.size() * sizeof(uint32_t), cudaMemcpyDeviceToHost));
  printf("steps 0x%016llx\n", fnv1a(h_steps.data(), h_steps.size() * sizeof(uint32_t)));
  std::vector<uint32_t> h_digits(n);
  CU_TRY(cudaMemcpy(h_digits.data(), d_digits, h_digits.size() * sizeof(uint32_t), cudaMemcpyDeviceToHost));
  printf("digits 0x%016llx\n", fnv1a(h_digits.data(), h_digits.size() * sizeof(uint32_t)));

  CU_TRY(cudaFree(d_start));
  CU_TRY(cudaFree(d_steps));
  CU_TRY(cudaFree(d_peaks));
  CU_TRY(cudaFree(d_digits));
  return 0;
}

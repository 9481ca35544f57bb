// Lower-bound searches in a 32 MB sorted array: a few warps with several queries each, then a query per thread.
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CUDA_CHECK(call)                                                            \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(1);                                                                      \
    }                                                                               \
  } while (0)

static uint32_t xorshift() {
  static uint32_t x = 301973u;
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

__global__ void lower_bounds(const unsigned* sorted, int n, const unsigned* queries, int* positions, int count) {
  for (int q = blockIdx.x * blockDim.x + threadIdx.x; q < count; q += gridDim.x * blockDim.x) {
    unsigned key = queries[q];
    int lo = 0, hi = n;
    while (lo < hi) {
      int mid = lo + (hi - lo) / 2;
      if (sorted[mid] < key)
        lo = mid + 1;
      else
        hi = mid;
    }
    positions[q] = lo;
  }
}

int main() {
  const int n = 8000000, few = 4096, many = 200000;
  std::vector<unsigned> sorted(n);
  for (size_t i = 0; i < sorted.size(); i++) sorted[i] = (unsigned)i * 512 + (xorshift() >> 23);
  std::vector<unsigned> queries(few + many);
  for (size_t i = 0; i < queries.size(); i++) queries[i] = xorshift();
  unsigned* d_sorted;
  CUDA_CHECK(cudaMalloc(&d_sorted, sorted.size() * sizeof(unsigned)));
  CUDA_CHECK(cudaMemcpy(d_sorted, sorted.data(), sorted.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned* d_queries;
  CUDA_CHECK(cudaMalloc(&d_queries, queries.size() * sizeof(unsigned)));
  CUDA_CHECK(cudaMemcpy(d_queries, queries.data(), queries.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  int* d_positions;
  CUDA_CHECK(cudaMalloc(&d_positions, (few + many) * sizeof(int)));

  lower_bounds<<<16, 32>>>(d_sorted, n, d_queries, d_positions, few);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  lower_bounds<<<(many + 255) / 256, 256>>>(d_sorted, n, d_queries + few, d_positions + few, many);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  std::vector<int> h_positions(few + many);
  CUDA_CHECK(cudaMemcpy(h_positions.data(), d_positions, h_positions.size() * sizeof(int), cudaMemcpyDeviceToHost));
  printf("positions 0x%016llx\n", fnv1a(h_positions.data(), h_positions.size() * sizeof(int)));

  CUDA_CHECK(cudaFree(d_sorted));
  CUDA_CHECK(cudaFree(d_queries));
  CUDA_CHECK(cudaFree(d_positions));
  return 0;
}

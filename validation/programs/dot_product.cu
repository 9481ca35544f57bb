// Per-block dot products: a strided shared-memory tree (bank conflicts), then a version ending in shuffles.
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void checkCuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  exit(EXIT_FAILURE);
}

static uint32_t randInt() {
  static uint32_t counter = 367092u;
  uint32_t z = (counter += 0x9e3779b9u);
  z = (z ^ (z >> 16)) * 0x85ebca6bu;
  z = (z ^ (z >> 13)) * 0xc2b2ae35u;
  return z ^ (z >> 16);
}
static float randFloat() { return (randInt() >> 8) * (1.0f / 16777216.0f); }

static unsigned long long fnv1a(const void* data, size_t bytes) {
  const unsigned char* p = (const unsigned char*)data;
  unsigned long long h = 0xcbf29ce484222325ull;
  for (size_t i = 0; i < bytes; i++) h = (h ^ p[i]) * 0x100000001b3ull;
  return h;
}

const int THREADS = 256, BLOCKS = 600;

__device__ float partial_dot(const float* a, const float* b, int n) {
  float sum = 0.0f;
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += THREADS * BLOCKS) sum += a[i] * b[i];
  return sum;
}

__global__ void dot_strided_tree(const float* a, const float* b, float* out, int n) {
  __shared__ float cache[THREADS];
  cache[threadIdx.x] = partial_dot(a, b, n);
  __syncthreads();
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    unsigned i = 2 * s * threadIdx.x;
    if (i < blockDim.x) cache[i] += cache[i + s];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = cache[0];
}

__global__ void dot_shuffle(const float* a, const float* b, float* total, int n) {
  __shared__ float cache[THREADS];
  cache[threadIdx.x] = partial_dot(a, b, n);
  __syncthreads();
  if (threadIdx.x >= 32) return;
  float v = 0.0f;
  for (int i = threadIdx.x; i < THREADS; i += 32) v += cache[i];
  for (int d = 16; d > 0; d >>= 1) v += __shfl_down_sync(0xffffffffu, v, d);
  if (threadIdx.x == 0) total[blockIdx.x] = v;
}

int main() {
  const int n = 2500000;
  std::vector<float> a(n);
  for (size_t i = 0; i < a.size(); i++) a[i] = randFloat();
  std::vector<float> b(n);
  for (size_t i = 0; i < b.size(); i++) b[i] = randFloat();
  float* d_a;
  checkCuda(cudaMalloc(&d_a, a.size() * sizeof(float)));
  checkCuda(cudaMemcpy(d_a, a.data(), a.size() * sizeof(float), cudaMemcpyHostToDevice));
  float* d_b;
  checkCuda(cudaMalloc(&d_b, b.size() * sizeof(float)));
  checkCuda(cudaMemcpy(d_b, b.data(), b.size() * sizeof(float), cudaMemcpyHostToDevice));
  float* d_tree;
  checkCuda(cudaMalloc(&d_tree, BLOCKS * sizeof(float)));
  float* d_shuffle;
  checkCuda(cudaMalloc(&d_shuffle, BLOCKS * sizeof(float)));

  dot_strided_tree<<<BLOCKS, THREADS>>>(d_a, d_b, d_tree, n);
  checkCuda(cudaGetLastError());
  dot_shuffle<<<BLOCKS, THREADS>>>(d_a, d_b, d_shuffle, n);
  checkCuda(cudaGetLastError());

  std::vector<float> h_tree(BLOCKS);
  checkCuda(cudaMemcpy(h_tree.data(), d_tree, h_tree.size() * sizeof(float), cudaMemcpyDeviceToHost));
  printf("tree 0x%016llx\n", fnv1a(h_tree.data(), h_tree.size() * sizeof(float)));
  std::vector<float> h_shuffle(BLOCKS);
  checkCuda(cudaMemcpy(h_shuffle.data(), d_shuffle, h_shuffle.size() * sizeof(float), cudaMemcpyDeviceToHost));
  printf("shuffle 0x%016llx\n", fnv1a(h_shuffle.data(), h_shuffle.size() * sizeof(float)));

  checkCuda(cudaFree(d_a));
  checkCuda(cudaFree(d_b));
  checkCuda(cudaFree(d_tree));
  checkCuda(cudaFree(d_shuffle));
  return 0;
}

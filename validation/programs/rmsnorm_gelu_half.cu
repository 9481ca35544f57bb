// RMS normalisation of half-precision rows, using a CUB block reduction, followed by an element-wise GELU.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>
#include <vector>

#define CUDA_CHECK(call)                                                            \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(1);                                                                      \
    }                                                                               \
  } while (0)

static uint64_t rng_state = 389072ull;
static uint32_t next_u32() {
  rng_state = rng_state * 6364136223846793005ull + 1442695040888963407ull;
  return (uint32_t)(rng_state >> 32);
}
static float next_float() { return (next_u32() >> 8) * (1.0f / 16777216.0f); }

template <typename T>
static double weighted_sum(const std::vector<T>& v) {
  double s = 0.0;
  for (size_t i = 0; i < v.size(); i++) s += std::fabs((double)(float)v[i]) * (double)(1 + i % 251);
  return s;
}

constexpr int kThreads = 256;

__global__ void rms_norm(const half* x, const half* weight, half* y, int width) {
  using Reduce = cub::BlockReduce<float, kThreads>;
  __shared__ Reduce::TempStorage temp;
  __shared__ float scale;
  const int row = blockIdx.x * width;
  float squares = 0.0f;
  for (int c = threadIdx.x; c < width; c += kThreads) {
    float v = __half2float(x[row + c]);
    squares += v * v;
  }
  squares = Reduce(temp).Sum(squares);
  if (threadIdx.x == 0) scale = rsqrtf(squares / width + 1e-6f);
  __syncthreads();
  for (int c = threadIdx.x; c < width; c += kThreads)
    y[row + c] = __hmul(__float2half(__half2float(x[row + c]) * scale), weight[c]);
}

__device__ float gelu(float v) { return 0.5f * v * (1.0f + tanhf(0.7978846f * (v + 0.044715f * v * v * v))); }

__global__ void gelu_pairs(const half2* x, half2* y, int pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pairs) return;
  float2 v = __half22float2(x[i]);
  y[i] = __floats2half2_rn(gelu(v.x), gelu(v.y));
}

int main() {
  const int rows = 1500, width = 2048, n = rows * width;
  std::vector<half> x(n);
  for (size_t i = 0; i < x.size(); i++) x[i] = __float2half(4.0f * next_float() - 2.0f);
  std::vector<half> weight(width);
  for (size_t i = 0; i < weight.size(); i++) weight[i] = __float2half(0.5f + next_float());
  half* d_x;
  CUDA_CHECK(cudaMalloc(&d_x, x.size() * sizeof(half)));
  CUDA_CHECK(cudaMemcpy(d_x, x.data(), x.size() * sizeof(half), cudaMemcpyHostToDevice));
  half* d_weight;
  CUDA_CHECK(cudaMalloc(&d_weight, weight.size() * sizeof(half)));
  CUDA_CHECK(cudaMemcpy(d_weight, weight.data(), weight.size() * sizeof(half), cudaMemcpyHostToDevice));
  half* d_norm;
  CUDA_CHECK(cudaMalloc(&d_norm, n * sizeof(half)));
  half* d_act;
  CUDA_CHECK(cudaMalloc(&d_act, n * sizeof(half)));

  rms_norm<<<rows, kThreads>>>(d_x, d_weight, d_norm, width);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  gelu_pairs<<<(n / 2 + kThreads - 1) / kThreads, kThreads>>>((const half2*)d_norm, (half2*)d_act, n / 2);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  std::vector<half> h_normalised(n);
  CUDA_CHECK(cudaMemcpy(h_normalised.data(), d_norm, h_normalised.size() * sizeof(half), cudaMemcpyDeviceToHost));
  printf("normalised %.9e\n", weighted_sum(h_normalised));
  std::vector<half> h_activated(n);
  CUDA_CHECK(cudaMemcpy(h_activated.data(), d_act, h_activated.size() * sizeof(half), cudaMemcpyDeviceToHost));
  printf("activated %.9e\n", weighted_sum(h_activated));

  CUDA_CHECK(cudaFree(d_x));
  CUDA_CHECK(cudaFree(d_weight));
  CUDA_CHECK(cudaFree(d_norm));
  CUDA_CHECK(cudaFree(d_act));
  return 0;
}

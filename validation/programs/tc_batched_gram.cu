// Gram matrices X^T X of a batch of tall half-precision matrices: asynchronous copies feeding WMMA.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <mma.h>
#include <cmath>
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

static uint32_t randInt() {
  static uint32_t counter = 405496u;
  uint32_t z = (counter += 0x9e3779b9u);
  z = (z ^ (z >> 16)) * 0x85ebca6bu;
  z = (z ^ (z >> 13)) * 0xc2b2ae35u;
  return z ^ (z >> 16);
}
static float randFloat() { return (randInt() >> 8) * (1.0f / 16777216.0f); }

template <typename T>
static double weighted_sum(const std::vector<T>& v) {
  double s = 0.0;
  for (size_t i = 0; i < v.size(); i++) s += std::fabs((double)(float)v[i]) * (double)(1 + i % 251);
  return s;
}

namespace wmma = nvcuda::wmma;
constexpr int COLS = 64, CHUNK = 32, STRIDE = COLS + 8, STAGES = 3;

__global__ void gram(const __half* X, float* G, int rows) {
  __shared__ __align__(32) __half stage[STAGES][CHUNK * STRIDE];
  const int warp = threadIdx.x / 32, chunks = rows / CHUNK;
  X += (size_t)blockIdx.x * rows * COLS;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[4];
  for (int j = 0; j < 4; j++) wmma::fill_fragment(acc[j], 0.0f);

  for (int use = 0, fetch = 0; use < chunks; use++) {
    for (; fetch < use + STAGES; fetch++) {
      if (fetch < chunks)
        for (int e = threadIdx.x * 8; e < CHUNK * COLS; e += blockDim.x * 8)
          __pipeline_memcpy_async(&stage[fetch % STAGES][e / COLS * STRIDE + e % COLS], X + fetch * CHUNK * COLS + e,
                                  16);
      __pipeline_commit();
    }
    __pipeline_wait_prior(STAGES - 1);
    __syncthreads();
    for (int k = 0; k < CHUNK; k += 16) {
      const __half* tile = stage[use % STAGES] + k * STRIDE;
      wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::col_major> a;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> b;
      wmma::load_matrix_sync(a, tile + warp * 16, STRIDE);
      for (int j = 0; j < 4; j++) {
        wmma::load_matrix_sync(b, tile + j * 16, STRIDE);
        wmma::mma_sync(acc[j], a, b, acc[j]);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < 4; j++)
    wmma::store_matrix_sync(G + (blockIdx.x * COLS + warp * 16) * COLS + j * 16, acc[j], COLS, wmma::mem_row_major);
}

int main() {
  const int batch = 200, rows = 512;
  std::vector<__half> X(batch * rows * COLS);
  for (size_t i = 0; i < X.size(); i++) X[i] = __float2half(randFloat() - 0.5f);
  __half* d_X;
  CU_TRY(cudaMalloc(&d_X, X.size() * sizeof(__half)));
  CU_TRY(cudaMemcpy(d_X, X.data(), X.size() * sizeof(__half), cudaMemcpyHostToDevice));
  float* d_G;
  CU_TRY(cudaMalloc(&d_G, (batch * COLS * COLS) * sizeof(float)));

  gram<<<batch, 128>>>(d_X, d_G, rows);
  CU_TRY(cudaGetLastError());
  CU_TRY(cudaDeviceSynchronize());

  std::vector<float> h_gram(batch * COLS * COLS);
  CU_TRY(cudaMemcpy(h_gram.data(), d_G, h_gram.size() * sizeof(float), cudaMemcpyDeviceToHost));
  printf("gram %.9e\n", weighted_sum(h_gram));

  CU_TRY(cudaFree(d_X));
  CU_TRY(cudaFree(d_G));
  return 0;
}

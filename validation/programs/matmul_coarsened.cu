// Rectangular single-precision matrix product with 32x32 shared tiles; each thread computes four rows.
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
  static uint32_t x = 761875u;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return x;
}
static float uniform01() { return (xorshift() >> 8) * (1.0f / 16777216.0f); }

static unsigned long long fnv1a(const void* data, size_t bytes) {
  const unsigned char* p = (const unsigned char*)data;
  unsigned long long h = 0xcbf29ce484222325ull;
  for (size_t i = 0; i < bytes; i++) h = (h ^ p[i]) * 0x100000001b3ull;
  return h;
}

#define TILE 32
#define ROWS_PER_THREAD 4

__global__ void matmul(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float tileA[TILE][TILE];
  __shared__ float tileB[TILE][TILE];
  const int tx = threadIdx.x, ty = threadIdx.y * ROWS_PER_THREAD;
  const int col = blockIdx.x * TILE + tx, row = blockIdx.y * TILE + ty;
  float sum[ROWS_PER_THREAD] = {0.0f};
  for (int k0 = 0; k0 < K; k0 += TILE) {
    for (int r = 0; r < ROWS_PER_THREAD; r++) {
      tileA[ty + r][tx] = (row + r < M && k0 + tx < K) ? A[(row + r) * K + k0 + tx] : 0.0f;
      tileB[ty + r][tx] = (k0 + ty + r < K && col < N) ? B[(k0 + ty + r) * N + col] : 0.0f;
    }
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      for (int r = 0; r < ROWS_PER_THREAD; r++) sum[r] += tileA[ty + r][k] * tileB[k][tx];
    __syncthreads();
  }
  for (int r = 0; r < ROWS_PER_THREAD; r++)
    if (row + r < M && col < N) C[(row + r) * N + col] = sum[r];
}

int main() {
  const int M = 700, N = 900, K = 300;
  std::vector<float> A(M * K);
  for (size_t i = 0; i < A.size(); i++) A[i] = uniform01() - 0.5f;
  std::vector<float> B(K * N);
  for (size_t i = 0; i < B.size(); i++) B[i] = uniform01() - 0.5f;
  float* d_A;
  CU_TRY(cudaMalloc(&d_A, A.size() * sizeof(float)));
  CU_TRY(cudaMemcpy(d_A, A.data(), A.size() * sizeof(float), cudaMemcpyHostToDevice));
  float* d_B;
  CU_TRY(cudaMalloc(&d_B, B.size() * sizeof(float)));
  CU_TRY(cudaMemcpy(d_B, B.data(), B.size() * sizeof(float), cudaMemcpyHostToDevice));
  float* d_C;
  CU_TRY(cudaMalloc(&d_C, (M * N) * sizeof(float)));

  dim3 block(TILE, TILE / ROWS_PER_THREAD), grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
  matmul<<<grid, block>>>(d_A, d_B, d_C, M, N, K);
  CU_TRY(cudaGetLastError());
  CU_TRY(cudaDeviceSynchronize());

  std::vector<float> h_C(M * N);
  CU_TRY(cudaMemcpy(h_C.data(), d_C, h_C.size() * sizeof(float), cudaMemcpyDeviceToHost));
  printf("C 0x%016llx\n", fnv1a(h_C.data(), h_C.size() * sizeof(float)));

  CU_TRY(cudaFree(d_A));
  CU_TRY(cudaFree(d_B));
  CU_TRY(cudaFree(d_C));
  return 0;
}

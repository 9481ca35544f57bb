// Two Jacobi sweeps for a 2D Poisson problem in double precision.
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

static void require_success(cudaError_t e, const char* what) {
  if (e != cudaSuccess) {
    fprintf(stderr, "%s failed with %s\n", what, cudaGetErrorName(e));
    exit(2);
  }
}
#define CU_TRY(x) require_success((x), #x)

static uint32_t randInt() {
  static uint32_t counter = 839170u;
  uint32_t z = (counter += 0x9e3779b9u);
  z = (z ^ (z >> 16)) * 0x85ebca6bu;
  z = (z ^ (z >> 13)) * 0xc2b2ae35u;
  return z ^ (z >> 16);
}

static unsigned long long fnv1a(const void* data, size_t bytes) {
  const unsigned char* p = (const unsigned char*)data;
  unsigned long long h = 0xcbf29ce484222325ull;
  for (size_t i = 0; i < bytes; i++) h = (h ^ p[i]) * 0x100000001b3ull;
  return h;
}

__global__ void jacobi(const double* u, const double* f, double* next, int nx, int ny, double h2) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (x < nx - 1 && y < ny - 1) {
    int c = y * nx + x;
    next[c] = 0.25 * (u[c - 1] + u[c + 1] + u[c - nx] + u[c + nx] + h2 * f[c]);
  }
}

int main() {
  const int nx = 1100, ny = 850;
  std::vector<double> u(nx * ny);
  for (size_t i = 0; i < u.size(); i++) u[i] = randInt() / 4294967296.0;
  std::vector<double> f(nx * ny);
  for (size_t i = 0; i < f.size(); i++) f[i] = randInt() / 4294967296.0 - 0.5;
  double* d_u;
  CU_TRY(cudaMalloc(&d_u, u.size() * sizeof(double)));
  CU_TRY(cudaMemcpy(d_u, u.data(), u.size() * sizeof(double), cudaMemcpyHostToDevice));
  double* d_next;
  CU_TRY(cudaMalloc(&d_next, u.size() * sizeof(double)));
  CU_TRY(cudaMemcpy(d_next, u.data(), u.size() * sizeof(double), cudaMemcpyHostToDevice));
  double* d_f;
  CU_TRY(cudaMalloc(&d_f, f.size() * sizeof(double)));
  CU_TRY(cudaMemcpy(d_f, f.data(), f.size() * sizeof(double), cudaMemcpyHostToDevice));

  dim3 block(64, 4), grid((nx - 2 + 63) / 64, (ny - 2 + 3) / 4);
  for (int sweep = 0; sweep < 2; sweep++) {
    jacobi<<<grid, block>>>(d_u, d_f, d_next, nx, ny, 0.01);
    CU_TRY(cudaGetLastError());
    CU_TRY(cudaDeviceSynchronize());
    std::swap(d_u, d_next);
  }

  std::vector<double> h_u(nx * ny);
  CU_TRY(cudaMemcpy(h_u.data(), d_u, h_u.size() * sizeof(double), cudaMemcpyDeviceToHost));
  printf("u 0x%016llx\n", fnv1a(h_u.data(), h_u.size() * sizeof(double)));

  CU_TRY(cudaFree(d_u));
  CU_TRY(cudaFree(d_next));
  CU_TRY(cudaFree(d_f));
  return 0;
}

// y = a * x + y on vectors that together exceed L2, then a vectorised grid-stride version on a quarter of them.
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

static uint32_t xorshift() {
  static uint32_t x = 126411u;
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

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void saxpy_vec4(int n4, float a, const float4* __restrict__ x, float4* __restrict__ y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n4; i += gridDim.x * blockDim.x) {
    float4 u = x[i], v = y[i];
    y[i] = make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
  }
}

int main() {
  const int n = 9000000;
  std::vector<float> x(n);
  for (size_t i = 0; i < x.size(); i++) x[i] = uniform01();
  std::vector<float> y(n);
  for (size_t i = 0; i < y.size(); i++) y[i] = uniform01();
  float* d_x;
  checkCuda(cudaMalloc(&d_x, x.size() * sizeof(float)));
  checkCuda(cudaMemcpy(d_x, x.data(), x.size() * sizeof(float), cudaMemcpyHostToDevice));
  float* d_y;
  checkCuda(cudaMalloc(&d_y, y.size() * sizeof(float)));
  checkCuda(cudaMemcpy(d_y, y.data(), y.size() * sizeof(float), cudaMemcpyHostToDevice));

  saxpy<<<(n + 255) / 256, 256>>>(n, 2.0f, d_x, d_y);
  checkCuda(cudaGetLastError());
  saxpy_vec4<<<528, 256>>>(n / 16, -0.5f, (const float4*)d_x, (float4*)d_y);
  checkCuda(cudaGetLastError());

  std::vector<float> h_y(n);
  checkCuda(cudaMemcpy(h_y.data(), d_y, h_y.size() * sizeof(float), cudaMemcpyDeviceToHost));
  printf("y 0x%016llx\n", fnv1a(h_y.data(), h_y.size() * sizeof(float)));

  checkCuda(cudaFree(d_x));
  checkCuda(cudaFree(d_y));
  return 0;
}

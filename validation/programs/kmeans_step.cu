// One k-means iteration on integer points: nearest centre (shared atomics), then coordinate sums (global atomics).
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
  static uint32_t x = 866012u;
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

constexpr int DIM = 4, CLUSTERS = 24;

__global__ void assign(const int4* points, const int4* centres, int* label, int* count, int n) {
  __shared__ int4 centre[CLUSTERS];
  __shared__ int members[CLUSTERS];
  if (threadIdx.x < CLUSTERS) {
    centre[threadIdx.x] = centres[threadIdx.x];
    members[threadIdx.x] = 0;
  }
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    int4 p = points[i];
    int best = 0, bestDistance = INT32_MAX;
    for (int c = 0; c < CLUSTERS; c++) {
      int dx = p.x - centre[c].x, dy = p.y - centre[c].y, dz = p.z - centre[c].z, dw = p.w - centre[c].w;
      int distance = dx * dx + dy * dy + dz * dz + dw * dw;
      if (distance < bestDistance) bestDistance = distance, best = c;
    }
    label[i] = best;
    atomicAdd(&members[best], 1);
  }
  __syncthreads();
  if (threadIdx.x < CLUSTERS) atomicAdd(&count[threadIdx.x], members[threadIdx.x]);
}

__global__ void accumulate(const int* coordinates, const int* label, int* sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n * DIM) atomicAdd(&sums[label[i / DIM] * DIM + i % DIM], coordinates[i]);
}

int main() {
  const int n = 200000;
  std::vector<int> points(n * DIM);
  for (size_t i = 0; i < points.size(); i++) points[i] = xorshift() >> 22;
  std::vector<int> centres(CLUSTERS * DIM);
  for (size_t i = 0; i < centres.size(); i++) centres[i] = xorshift() >> 22;
  int* d_points;
  CUDA_CHECK(cudaMalloc(&d_points, points.size() * sizeof(int)));
  CUDA_CHECK(cudaMemcpy(d_points, points.data(), points.size() * sizeof(int), cudaMemcpyHostToDevice));
  int* d_centres;
  CUDA_CHECK(cudaMalloc(&d_centres, centres.size() * sizeof(int)));
  CUDA_CHECK(cudaMemcpy(d_centres, centres.data(), centres.size() * sizeof(int), cudaMemcpyHostToDevice));
  int* d_label;
  CUDA_CHECK(cudaMalloc(&d_label, n * sizeof(int)));
  int* d_count;
  CUDA_CHECK(cudaMalloc(&d_count, CLUSTERS * sizeof(int)));
  CUDA_CHECK(cudaMemset(d_count, 0, CLUSTERS * sizeof(int)));
  int* d_sums;
  CUDA_CHECK(cudaMalloc(&d_sums, (CLUSTERS * DIM) * sizeof(int)));
  CUDA_CHECK(cudaMemset(d_sums, 0, (CLUSTERS * DIM) * sizeof(int)));

  assign<<<(n + 255) / 256, 256>>>((const int4*)d_points, (const int4*)d_centres, d_label, d_count, n);
  CUDA_CHECK(cudaGetLastError());
  accumulate<<<(n * DIM + 255) / 256, 256>>>(d_points, d_label, d_sums, n);
  CUDA_CHECK(cudaGetLastError());

  std::vector<int> h_labels(n);
  CUDA_CHECK(cudaMemcpy(h_labels.data(), d_label, h_labels.size() * sizeof(int), cudaMemcpyDeviceToHost));
  printf("labels 0x%016llx\n", fnv1a(h_labels.data(), h_labels.size() * sizeof(int)));
  std::vector<int> h_counts(CLUSTERS);
  CUDA_CHECK(cudaMemcpy(h_counts.data(), d_count, h_counts.size() * sizeof(int), cudaMemcpyDeviceToHost));
  printf("counts 0x%016llx\n", fnv1a(h_counts.data(), h_counts.size() * sizeof(int)));
  std::vector<int> h_sums(CLUSTERS * DIM);
  CUDA_CHECK(cudaMemcpy(h_sums.data(), d_sums, h_sums.size() * sizeof(int), cudaMemcpyDeviceToHost));
  printf("sums 0x%016llx\n", fnv1a(h_sums.data(), h_sums.size() * sizeof(int)));

  CUDA_CHECK(cudaFree(d_points));
  CUDA_CHECK(cudaFree(d_centres));
  CUDA_CHECK(cudaFree(d_label));
  CUDA_CHECK(cudaFree(d_count));
  CUDA_CHECK(cudaFree(d_sums));
  return 0;
}

// Denoises an 8-bit image with a 3x3 median (insertion sort in a per-thread array), then finds its edges.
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

static uint64_t rng_state = 770709ull;
static uint32_t next_u32() {
  rng_state = rng_state * 6364136223846793005ull + 1442695040888963407ull;
  return (uint32_t)(rng_state >> 32);
}

static unsigned long long fnv1a(const void* data, size_t bytes) {
  const unsigned char* p = (const unsigned char*)data;
  unsigned long long h = 0xcbf29ce484222325ull;
  for (size_t i = 0; i < bytes; i++) h = (h ^ p[i]) * 0x100000001b3ull;
  return h;
}

__constant__ int sobelX[9] = {-1, 0, 1, -2, 0, 2, -1, 0, 1};
__constant__ int sobelY[9] = {-1, -2, -1, 0, 0, 0, 1, 2, 1};

__device__ int pixel(const uint8_t* img, int x, int y, int w, int h) {
  return img[min(max(y, 0), h - 1) * w + min(max(x, 0), w - 1)];
}

__global__ void median3x3(const uint8_t* in, uint8_t* out, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  int window[9];
#pragma unroll 1
  for (int k = 0; k < 9; k++) {
    int v = pixel(in, x + k % 3 - 1, y + k / 3 - 1, w, h), j = k;
    for (; j > 0 && window[j - 1] > v; j--) window[j] = window[j - 1];
    window[j] = v;
  }
  out[y * w + x] = window[4];
}

__global__ void sobel(const uint8_t* in, uint8_t* out, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  int gx = 0, gy = 0;
  for (int k = 0; k < 9; k++) {
    int v = pixel(in, x + k % 3 - 1, y + k / 3 - 1, w, h);
    gx += sobelX[k] * v;
    gy += sobelY[k] * v;
  }
  out[y * w + x] = (uint8_t)fminf(sqrtf((float)(gx * gx + gy * gy)), 255.0f);
}

int main() {
  const int w = 1024, h = 768;
  std::vector<uint8_t> image(w * h);
  for (size_t i = 0; i < image.size(); i++) image[i] = (i % w / 64 + i / w / 64) % 2 * 128 + (next_u32() >> 25);
  uint8_t* d_image;
  checkCuda(cudaMalloc(&d_image, image.size() * sizeof(uint8_t)));
  checkCuda(cudaMemcpy(d_image, image.data(), image.size() * sizeof(uint8_t), cudaMemcpyHostToDevice));
  uint8_t* d_smooth;
  checkCuda(cudaMalloc(&d_smooth, (w * h) * sizeof(uint8_t)));
  uint8_t* d_edges;
  checkCuda(cudaMalloc(&d_edges, (w * h) * sizeof(uint8_t)));

  dim3 block(32, 8), grid(w / 32, h / 8);
  median3x3<<<grid, block>>>(d_image, d_smooth, w, h);
  checkCuda(cudaGetLastError());
  checkCuda(cudaDeviceSynchronize());
  sobel<<<grid, block>>>(d_smooth, d_edges, w, h);
  checkCuda(cudaGetLastError());
  checkCuda(cudaDeviceSynchronize());

  std::vector<uint8_t> h_median(w * h);
  checkCuda(cudaMemcpy(h_median.data(), d_smooth, h_median.size() * sizeof(uint8_t), cudaMemcpyDeviceToHost));
  printf("median 0x%016llx\n", fnv1a(h_median.data(), h_median.size() * sizeof(uint8_t)));
  std::vector<uint8_t> h_edges(w * h);
  checkCuda(cudaMemcpy(h_edges.data(), d_edges, h_edges.size() * sizeof(uint8_t), cudaMemcpyDeviceToHost));
  printf("edges 0x%016llx\n", fnv1a(h_edges.data(), h_edges.size() * sizeof(uint8_t)));

  checkCuda(cudaFree(d_image));
  checkCuda(cudaFree(d_smooth));
  checkCuda(cudaFree(d_edges));
  return 0;
}

// Every term reads the image and the filter from global memory. Terms outside the image are skipped.
__global__ void convolve(const float* image, const float* filter, float* out, int height, int width, int k) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y >= height || x >= width) return;
  const int rows = min(k, height - y), columns = min(k, width - x);
  float sum = 0;
  for (int u = 0; u < rows; ++u) {
#pragma unroll 4
    for (int v = 0; v < columns; ++v) sum += image[(y + u) * width + x + v] * filter[u * k + v];
  }
  out[y * width + x] = sum;
}

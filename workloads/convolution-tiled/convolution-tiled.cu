// A block copies its tile of the image and the halo round it to shared memory once. The filter is in constant memory.

__constant__ float filter[32 * 32];

__global__ void convolve_tiled(const float* image, float* out, int height, int width, int k) {
  extern __shared__ float tile[];
  const int top = blockIdx.y * blockDim.y, left = blockIdx.x * blockDim.x;
  const int rows = blockDim.y + k - 1, columns = blockDim.x + k - 1;
#pragma unroll 1
  for (int row = threadIdx.y; row < rows; row += blockDim.y) {
#pragma unroll 1
    for (int column = threadIdx.x; column < columns; column += blockDim.x) {
      const bool inside = top + row < height && left + column < width;
      tile[row * columns + column] = inside ? image[(top + row) * width + left + column] : 0;
    }
  }
  __syncthreads();

  const int y = top + threadIdx.y, x = left + threadIdx.x;
  if (y >= height || x >= width) return;
  float sum = 0;
  for (int u = 0; u < k; ++u) {
#pragma unroll 4
    for (int v = 0; v < k; ++v) sum += tile[(threadIdx.y + u) * columns + threadIdx.x + v] * filter[u * k + v];
  }
  out[y * width + x] = sum;
}

// Each block sums its share of the values: every thread alone at first, then as a tree in shared memory.
// The block's size must be a power of two.
__global__ void reduce(const unsigned* values, unsigned* sums, int n) {
  extern __shared__ unsigned partial[];
  unsigned sum = 0;
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += values[i];
  partial[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

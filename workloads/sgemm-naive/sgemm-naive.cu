// C = A x B, where A is m x k and B is k x n. Each thread reads a row of A and a column of B from global memory.
__global__ void sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || column >= n) return;
  float sum = 0;
#pragma unroll 8
  for (int t = 0; t < k; ++t) sum += a[row * k + t] * b[t * n + column];
  c[row * n + column] = sum;
}

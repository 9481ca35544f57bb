// C += A x B, where A is n x k and B is k x n: the trailing update of a blocked LU factorisation.

constexpr int tile = 16;

__global__ void dgemm_update(const double* a, const double* b, double* c, int n, int k) {
  __shared__ double a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
  double sum = 0;
  for (int start = 0; start < k; start += tile) {
    a_tile[y][x] = row < n && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
    __syncthreads();
#pragma unroll
    for (int t = 0; t < tile; ++t) sum += a_tile[y][t] * b_tile[t][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] += sum;
}

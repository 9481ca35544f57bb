// C = A x B, where A is m x k and B is k x n. A block stages square tiles of A and B in shared memory, so each value
// that it fetches is used `Tile` times.
template <int Tile>
__global__ void sgemm_tiled(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[Tile][Tile], b_tile[Tile][Tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * Tile + x, row = blockIdx.y * Tile + y;
  float sum = 0;
  for (int start = 0; start < k; start += Tile) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
    __syncthreads();
#pragma unroll
    for (int t = 0; t < Tile; ++t) sum += a_tile[y][t] * b_tile[t][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

template __global__ void sgemm_tiled<4>(const float*, const float*, float*, int, int, int);
template __global__ void sgemm_tiled<8>(const float*, const float*, float*, int, int, int);
template __global__ void sgemm_tiled<16>(const float*, const float*, float*, int, int, int);
template __global__ void sgemm_tiled<32>(const float*, const float*, float*, int, int, int);

// A kernel that does nothing, at three launch sizes: the fixed cost of a launch and of starting blocks.
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

static void require_success(cudaError_t e, const char* what) {
  if (e != cudaSuccess) {
    fprintf(stderr, "%s failed with %s\n", what, cudaGetErrorName(e));
    exit(2);
  }
}
#define CU_TRY(x) require_success((x), #x)

__global__ void empty() {}

int main() {
  empty<<<1, 32>>>();
  CU_TRY(cudaGetLastError());
  empty<<<132, 256>>>();
  CU_TRY(cudaGetLastError());
  empty<<<10000, 128>>>();
  CU_TRY(cudaGetLastError());
  CU_TRY(cudaDeviceSynchronize());
  printf("ok 0x%016llx\n", 1ull);
  return 0;
}

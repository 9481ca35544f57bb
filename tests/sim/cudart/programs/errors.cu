// Prints the error that each kind of misuse gives, and goes on into a fault to show which errors stick.
#include <cstdio>

#define SHOW(...)                                                              \
  do {                                                                         \
    cudaGetLastError();                                                        \
    __VA_ARGS__;                                                               \
    printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaPeekAtLastError())); \
  } while (0)

__device__ int table[4];
__global__ void store(int* to) { *to = 1; }
__global__ void __launch_bounds__(64) narrow() {}

int main() {
  int *device, *pinned, host[64] = {}, number;
  void* pointer;
  float milliseconds;
  cudaEvent_t untimed, unused;
  cudaStream_t stream;
  cudaMalloc(&device, 64);
  cudaMallocHost(&pinned, 64);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  cudaEventCreate(&unused);
  cudaEventRecord(untimed);

  SHOW(store<<<0, 1>>>(device));
  SHOW(store<<<1, 0>>>(device));
  SHOW(store<<<1, 1025>>>(device));
  SHOW(store<<<1, dim3(1, 1, 65)>>>(device));
  SHOW(store<<<dim3(1, 65536), 1>>>(device));
  SHOW(store<<<1, 1, 49153>>>(device));
  SHOW(narrow<<<1, 128>>>());
  SHOW(cudaLaunchKernel(host, 1, 1, nullptr));
  SHOW(cudaLaunchCooperativeKernel(narrow, 100000, 64, nullptr));
  SHOW(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, store, 0, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, store, 2048, 0));
  SHOW(cudaSetDevice(99));
  SHOW(cudaDeviceGetAttribute(&number, cudaDeviceAttr(999), 0));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaMalloc(&pointer, size_t{1} << 50));
  SHOW(cudaMalloc(&pointer, 0));
  SHOW(cudaMallocManaged(&pointer, 0));
  SHOW(cudaFree(host));
  SHOW(cudaFree(device + 1));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(device));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(pinned, 64, 0));
  SHOW(cudaHostGetDevicePointer(&pointer, host, 0));
  SHOW(cudaMemPrefetchAsync(device, 64, {cudaMemLocationTypeDevice, 0}, 0));
  SHOW(cudaMemcpy(device, host, 65, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, device + 1, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 16, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaStreamCreateWithFlags(&stream, 7));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaEventQuery(unused));
  SHOW(cudaEventElapsedTime(&milliseconds, unused, unused));
  SHOW(cudaEventElapsedTime(&milliseconds, untimed, untimed));

  SHOW(store<<<1, 1>>>(nullptr));
  SHOW(cudaDeviceSynchronize());
  SHOW(number = 0);
  SHOW(cudaGetDevice(&number));
  SHOW(cudaMalloc(&pointer, 4));
  SHOW(store<<<1, 1>>>(device));
  SHOW(cudaDeviceReset());
  SHOW(cudaMalloc(&pointer, 4));
}

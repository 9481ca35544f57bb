// Calls, a virtual one among them, and variables of each kind: what differs between ways of building. It prints 1042.
#include <cstdio>

#ifdef SEPARATE
extern __device__ int offset;
extern __constant__ int weights[2];
__device__ int weigh(int x);
#else
#include "callee.cu"
#endif

struct Shape {
  __device__ virtual int corners() const = 0;
};
struct Triangle : Shape {
  __device__ int corners() const override { return 3; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__global__ void total(int which) {
  __shared__ int parts[2];
  const Triangle triangle;
  const Square square;
  const Shape* shapes[] = {&triangle, &square};
  parts[threadIdx.x] = weigh(shapes[threadIdx.x ^ which]->corners());
  __syncthreads();
  if (threadIdx.x == 0) printf("%d\n", parts[0] + parts[1] + offset + weights[which]);
}

int main() {
  total<<<1, 2>>>(1);
  return cudaDeviceSynchronize();
}

// The other half of calls.cu.
__device__ int offset = 1000;
__constant__ int weights[2] = {4, 6};

__device__ __noinline__ int weigh(int x) { return x * weights[x % 2] + 1; }

// Each thread follows a linked list from a node of its own. A load's address is what the load before it read.
__global__ void chase(const char* nodes, const void** ends, int stride, int steps) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const void* node = nodes + static_cast<size_t>(thread) * stride;
#pragma unroll 16
  for (int step = 0; step < steps; ++step) asm volatile("ld.global.u64 %0, [%0];" : "+l"(node));
  ends[thread] = node;
}

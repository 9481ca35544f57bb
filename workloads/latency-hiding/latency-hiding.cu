// Each warp runs `Ilp` independent chains. A step of a chain is a load and then `Intensity` dependent FFMAs.
//
// Every instruction of a chain writes the same register, so each waits for the one before. Nothing waits for address
// arithmetic, since the loads are at fixed offsets, and the stream can be zeros, which cost the simulator no memory.

constexpr int inf = -1;

/// Words between one load and the next of a pass. Neighbouring passes read neighbouring lines of such a row.
constexpr unsigned row = 1024;

/// Predicated, so that the compiler can neither drop the load nor move it to another register.
__device__ void load(float& chain, const float* address, bool always) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.f32 %0, [%1]; }"
               : "+f"(chain)
               : "l"(address), "r"(unsigned{always}));
}

/// A ticket stands for one lane of one pass of the unrolled loop. They are dealt to the blocks in turn, and blocks
/// go to the SMs in turn, so the first `threads` of them fall evenly on the SMs.
template <int Ilp, int Intensity>
__global__ void chains(const float* stream, unsigned* sums, unsigned threads, unsigned tickets, float factor) {
  // The YAML file works out `steps` in the same way.
  constexpr unsigned loads = Intensity == inf ? 0 : Ilp;
  constexpr unsigned ffmas = Intensity == inf ? Ilp : Ilp * Intensity;
  constexpr unsigned unrolled = Intensity == inf ? 256 : 128;
  constexpr unsigned steps = (unrolled + loads + ffmas - 1) / (loads + ffmas);

  unsigned ticket = (threadIdx.y * gridDim.x + blockIdx.x) * 32 + threadIdx.x;

  // Where FFMAs can fill a greedy dispatcher it starves some warps. With fixed shares these would then finish alone,
  // and the mean rate would show that tail. So a warp takes the next pass as soon as it is free.
  constexpr bool pooled = Intensity == inf || ffmas >= 64;
  __shared__ unsigned next_ticket[32];
  if (pooled) {
    if (threadIdx.y == blockDim.y - 1) next_ticket[threadIdx.x] = ticket + gridDim.x * 32;
    __syncthreads();
  }
  if (ticket >= threads) return;

  float chain[Ilp];
#pragma unroll
  for (int n = 0; n < Ilp; ++n) chain[n] = 1 + n * 0x1p-23f;

#pragma unroll 1
  do {
    const float* words = stream + (ticket + ticket / row * row * (steps * loads - 1));
    const bool always = ticket < tickets;
    ticket = pooled ? atomicAdd(&next_ticket[threadIdx.x], gridDim.x * 32) : ticket + threads;
#pragma unroll
    for (int step = 0; step != steps; ++step) {
#pragma unroll
      for (int n = 0; n != loads; ++n) load(chain[n], words + (step * loads + n) * row, always);
#pragma unroll
      for (int n = 0; n != ffmas; ++n) chain[n % Ilp] = fmaf(chain[n % Ilp], factor, 0);
    }
  } while (ticket < tickets);

  unsigned sum = 1;
#pragma unroll
  for (int n = 0; n < Ilp; ++n) sum += __float_as_uint(chain[n]);
  atomicAdd(&sums[blockIdx.x * 32 + ticket % 32], sum);
}

// The kernels in the bundled listing. docs/workloads.md has them as a table.
template <int Ilp, int... Intensities>
void instantiate() {
  (static_cast<void>(&chains<Ilp, Intensities>), ...);
}

#ifndef WARPLINE_KERNELS
void bundled() {
  instantiate<1, 0, 1, 2, 4, 8, 10, 11, 12, 13, 14, 15, 16, 32, 64, 128, inf>();
  instantiate<2, 0, 1, 2, 4, 8, 10, 13, 16, 32, 64, inf>();
  instantiate<3, 0, inf>();
  instantiate<4, 0, 1, 2, 4, 8, 16, 32, 64, inf>();
  instantiate<6, 0, inf>();
  instantiate<8, 0, inf>();
  instantiate<10, 0>();
  instantiate<11, 0>();
}
#endif

// Each warp runs `Ilp` independent chains. A step of a chain is a load and then `Intensity` dependent FFMAs.
//
// Every instruction of a chain writes the same register, so each waits for the one before. Nothing waits for address
// arithmetic, since the loads are at fixed offsets, and the stream can be zeros, which cost the simulator no memory.

constexpr int inf = -1;

/// Threads next to each other in the stream: a block of 1,024 reads whole 4 KiB rows of it.
constexpr unsigned row = 1024;

/// Predicated, so that the compiler can neither drop the load nor move it to another register.
__device__ void load(float& chain, const float* address, bool always) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.f32 %0, [%1]; }"
               : "+f"(chain)
               : "l"(address), "r"(unsigned{always}));
}

/// A pass of the loop moves on by `stride` words of the stream.
template <int Ilp, int Intensity>
__global__ void chains(const float* stream, unsigned* ends, unsigned warps, unsigned stride, unsigned words,
                       float factor) {
  // Blocks go to the SMs in turn, so this counts the warps on one SM.
  const unsigned warp = blockIdx.y * blockDim.y + threadIdx.y;
  if (warp >= warps) return;
  const unsigned thread = (blockIdx.x * warps + warp) * 32 + threadIdx.x;

  // The YAML file works out `steps` in the same way.
  constexpr int loads = Intensity == inf ? 0 : Ilp;
  constexpr int ffmas = Intensity == inf ? Ilp : Ilp * Intensity;
  constexpr int unrolled = Intensity == inf ? 256 : 128;
  constexpr int steps = (unrolled + loads + ffmas - 1) / (loads + ffmas);

  float chain[Ilp];
#pragma unroll
  for (int n = 0; n < Ilp; ++n) chain[n] = 1 + n * 0x1p-23f;

  unsigned word = thread / row * (steps * loads * row) + thread % row;
#pragma unroll 1
  do {
#pragma unroll
    for (int step = 0; step < steps; ++step) {
#pragma unroll
      for (int n = 0; n < loads; ++n) load(chain[n], stream + word + (step * loads + n) * row, word < words);
#pragma unroll
      for (int n = 0; n < ffmas; ++n) chain[n % Ilp] = fmaf(chain[n % Ilp], factor, 0);
    }
    word += stride;
  } while (word < words);

  unsigned bits = 0;
#pragma unroll
  for (int n = 0; n < Ilp; ++n) bits += __float_as_uint(chain[n]);
  ends[thread] = bits ^ word;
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
  instantiate<12, 0>();
}
#endif

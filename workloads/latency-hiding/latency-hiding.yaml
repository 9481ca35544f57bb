kind: kernel
description: Chains of dependent loads and FFMAs, to find how many warps hide their latency
source: latency-hiding.cu
listing: latency-hiding.sass

parameters:
  warps: {default: 16, min: 1, max: 1024, description: Warps resident on each SM}
  ilp: {default: 1, min: 1, max: 64, description: Independent chains a warp}
  intensity:
    default: 0
    min: 0
    max: inf
    description: Dependent FFMAs a load; 0 for loads only, inf for no loads
  length: {default: 300000, min: 1, max: 10000000, description: Roughly the cycles that a run takes on a recent GPU}

let:
  # As few blocks as will hold the warps. The surplus warps exit at once.
  blocks_per_sm: >
    min(b for b in range(ceil_div(warps * 32, gpu.threads_per_block), warps + 1)
        if b * ceil_div(warps, b) <= gpu.warps_per_sm)
  blocks: gpu.sms * blocks_per_sm
  block_warps: ceil_div(warps, blocks_per_sm)

  # A step of every chain of a warp, and the steps in a pass of the unrolled loop.
  loads: 0 if intensity == inf else ilp
  ffmas: ilp if intensity == inf else ilp * intensity
  steps: ceil_div(256 if intensity == inf else 128, loads + ffmas)

  # This only sets how much work there is: enough to dwarf the launch, and no more. It is the same on every GPU.
  nominal_step: max((800 * loads + 4 * ffmas) / ilp, warps * (loads + ffmas) / 4, warps * loads * 10)
  passes: gpu.sms * warps * ceil(length / nominal_step / steps)
  words: ceil_div(passes, 32) * 1024 * max(steps * loads, 1)

  # Block i. An FFMA takes a chain to the next float down, and a load takes it to zero.
  active: ceil_div(gpu.sms * warps - i, blocks)
  block_passes: active + max(ceil_div(passes - i, blocks) - block_warps, 0)
  chain_bits: 0 if loads else active * sum(0x3f800000 + n for n in range(ilp)) - block_passes * steps * ilp

require:
  warps <= gpu.warps_per_sm: workload.warps is ${warps}, but an SM of this GPU holds at most ${gpu.warps_per_sm}
  loads + ffmas <= 16384: workload.ilp times workload.intensity is past the limit of 16,384 unrolled instructions
  words < 2**31: the stream would pass the limit of 8 GiB; lower workload.length

buffers:
  stream: {type: float32, shape: words if loads else 1}
  sums:
    type: uint32
    shape: [blocks, 32]
    expect: active + chain_bits

launches:
  - kernel: chains<${ilp}, ${-1 if intensity == inf else intensity}>
    grid: blocks
    block: [32, block_warps]
    arguments: [stream, sums, gpu.sms * warps * 32, passes * 32, 1 - 2**-24]

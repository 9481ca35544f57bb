# Round numbers for working by hand. Every value is assumed.
format: 1
kind: gpu
name: Textbook GPU
description: One SM with one dispatcher, a scoreboard and plain memory
checked: false
compute_capability: 9.0
clock: 1 GHz

sm:
  count: 1
  warp_slots: 64
  max_blocks: 32
  registers: 65536
  dependences: scoreboard
  dispatchers: {count: 1, lanes: 32, policy: loose-round-robin}
  pipes:
    fp32: {latency: 4}
    alu: {lanes: 32, latency: 4, placement: cores}
    multiply: {lanes: 32, latency: 4, placement: cores}
    uniform: {lanes: 32, latency: 4, placement: cores}
    fp16: {lanes: 32, latency: 4, placement: cores}
    fp64: {lanes: 16, latency: 8}
    special: {lanes: 8, latency: 16}
    tensor: {fp16_macs: 256, tf32_macs: 128, fp64_macs: 16, int8_macs: 512}
    branch: {lanes: 32, latency: 1}
    barrier: {lanes: 32, latency: 1}
    special_register: {lanes: 32, latency: 4}
    constant: {lanes: 32, latency: 4}
  shared: {size: 96 KiB, latency: 20}
  load_store: {lanes: 32, queue: 8, shuffle_latency: 20, fence_latency: 1}

launch: {overhead: 0, block_latency: 10, blocks_per_cycle: 64, warps_per_cycle: 2048}

memory: {model: plain, latency: 100, bandwidth: 128 B/cycle}
fetch: {latency: 0}
dram: {size: 4 GiB}
host_link: {bandwidth: 8 GB/s, latency: 0}

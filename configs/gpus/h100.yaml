format: 1
kind: gpu
name: NVIDIA H100 80GB HBM3
description: H100 SXM5 (Hopper), 132 SMs and HBM3
checked: true
compute_capability: {measured: 9.0}
clock: {measured: 1980 MHz}

sm:
  count: {measured: 132}
  warp_slots: {measured: 64}
  max_blocks: {measured: 32}
  registers: {measured: 65536}
  register_banks: {measured: 2}
  dependences: {published: control-bits}
  reconvergence_latency: 15
  wide_multiply_stall: 2
  jump_bubble: 1
  dispatchers:
    count: {measured: 4}
    lanes: {measured: 32}
    policy: {measured: greedy-then-youngest}
  pipes:
    fp32: {latency: {measured: 4}}
    alu: {lanes: {measured: 16}, latency: {measured: 4}}
    multiply: {lanes: {measured: 16}, latency: {measured: 4}}
    fp16: {lanes: {measured: 32}}
    fp64: {lanes: {measured: 16}, latency: {measured: 8}}
    special: {lanes: {measured: 4}, latency: {measured: 17}}
    uniform: {lanes: 32}
    branch: {latency: 10}
    barrier: {lanes: {measured: 16}, latency: {measured: 11}}
    special_register: {lanes: {measured: 16}, latency: 23, placement: shared}
    constant: {lanes: {measured: 16}, latency: {measured: 29}, placement: shared}
    tensor:
      fp16_macs: {measured: 512}
      tf32_macs: {measured: 256}
      fp64_macs: {measured: 18.3}
      int8_macs: {measured: 1024}
      overhead: {measured: 2}
      latency: 10
  shared:
    size: {measured: 228 KiB}
    max_per_block: {measured: 227 KiB}
    reserved: {measured: 1 KiB}
    latency: {measured: 23}
    atomic_cycles: {measured: 1}
  load_store:
    dispatch_cycles: {measured: 4}
    operand_cycles: {measured: 2}
    operand_latency: 7
    conflict_latency: {measured: 2}
    shuffle_latency: {measured: 24}
    fence_latency: {measured: 670}

launch:
  overhead: 3700
  block_latency: 340
  block_interval: {measured: 24}
  blocks_per_cycle: {measured: 0.78}

l1:
  size: {measured: 248 KiB}
  carve_out_step: {measured: 32 KiB}
  latency: {measured: 32}
  lines_per_cycle: {measured: 3.3}
  max_misses: 1536
fetch:
  code_size: {measured: 32 KiB}
  size: {measured: 128 KiB}
  latency: {measured: 68}
  line_cycles: {measured: 18}
interconnect:
  latency: 70
  clusters: {measured: 8}
  max_merged: 4
  write_buffer: 24
  request_bandwidth: {measured: 30.5 B/cycle}
  reply_bandwidth: {measured: 107 B/cycle}
  cluster_request_bandwidth: {measured: 326 B/cycle}
  cluster_reply_bandwidth: {measured: 485 B/cycle}
l2:
  size: {measured: 50 MiB}
  slices: 80
  partitions: {measured: 2}
  fetch: {measured: 64}
  latency: 114
  slice_bandwidth: 56 B/cycle
  requests_per_cycle: 0.87
  atomics_per_cycle: 0.85
  float_atomic_latency: {measured: 3.2}
  far_latency: {measured: 195}
  far_bandwidth: 600 B/cycle
dram:
  size: {measured: 85017493504}
  bandwidth: {published: 3352 GB/s}
  bus_bits: {measured: 5120}
  efficiency: 1
  channels: {published: 80}
  banks: 128
  latency: 268
  row_miss_latency: 55
  row_cycle: 90
  activate_interval: 4.9
  refresh_interval: 3.9 us
  refresh_time: 450
  turnaround: 38
  write_batch: 128
host_link: {bandwidth: {measured: 54 GB/s}, latency: {measured: 4 us}, copy_engines: {measured: 3}}

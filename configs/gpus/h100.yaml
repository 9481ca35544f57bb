format: 1
kind: gpu
name: NVIDIA H100 80GB HBM3
description: H100 SXM5 (Hopper), 132 SMs and HBM3
checked: true
compute_capability: {published: 9.0}
clock: {measured: 1980 MHz, source: reported by the driver}

sm:
  count: {measured: 132, source: reported by the driver}
  warp_slots: {measured: 64, source: reported by the driver}
  max_blocks: {measured: 32, source: reported by the driver}
  registers: {measured: 65536, source: reported by the driver}
  register_banks: {assumed: 2}
  dependences: {published: control-bits}
  dispatchers:
    count: {published: 4}
    lanes: {published: 32}
    policy: {assumed: greedy-then-youngest}
  pipes:
    fp64: {lanes: {published: 16}}
    tensor: {fp16_macs: 1024, tf32_macs: 512, fp64_macs: 32, int8_macs: 2048}
  shared:
    size: {measured: 228 KiB, source: reported by the driver}
    max_per_block: {measured: 227 KiB, source: reported by the driver}
    reserved: {measured: 1 KiB, source: reported by the driver}

launch: {overhead: 3550, block_latency: 400, blocks_per_cycle: 0.85}
l1: {size: {published: 256 KiB}, carve_out_step: 8 KiB, latency: 32, lines_per_cycle: 2, max_misses: 512}
interconnect: {latency: 70, clusters: 8, request_bandwidth: 64 B/cycle, cluster_reply_bandwidth: 640 B/cycle}
l2:
  size: {measured: 50 MiB, source: reported by the driver}
  slices: 80
  partitions: {published: 2}
  fetch: 64
  latency: 105
  slice_bandwidth: 56 B/cycle
  far_latency: 190
  far_bandwidth: 900 B/cycle
dram:
  size: {measured: 85017493504, source: reported by the driver}
  bandwidth: {published: 3352 GB/s}
  bus_bits: {measured: 5120, source: reported by the driver}
  efficiency: 0.94
  channels: 80
  banks: 128
  latency: 340
  row_miss_latency: 55
  row_cycle: 90
  turnaround: 20
  write_batch: 128
host_link: {bandwidth: 55 GB/s, latency: 2 us, copy_engines: 3}

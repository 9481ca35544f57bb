kind: kernel
description: Dependent loads round a random cycle; cycles a step give the latency at that footprint
source: pointer-chase.cu
listing: pointer-chase.sass

parameters:
  footprint: {default: 1 MiB, unit: bytes, min: 8, max: 16 GiB, description: Memory that the list covers}
  stride: {default: 128, unit: bytes, min: 8, max: 1 GiB, description: Distance between neighbouring nodes}
  steps: {default: 100000, min: 1, max: 100000000, description: Loads a thread}
  blocks: {default: 1, min: 1, max: 65535, description: "Blocks; more of them load the memory system"}
  block: {default: 1, min: 1, max: 1024, description: Threads a block}

let:
  count: footprint // stride

require:
  stride % 8 == 0: workload.stride must be a multiple of 8 bytes, but is ${stride}
  count >= blocks * block: each of the ${blocks * block} threads needs a node, but workload.footprint holds ${count}

buffers:
  nodes:
    type: uint64
    shape: [count, stride // 8]
    fill: address(nodes[chain(i, count), 0]) if j == 0 else 0
  ends:
    type: uint64
    shape: blocks * block
    expect: address(nodes[chain(i, count, steps), 0])

launches:
  - {kernel: chase, grid: blocks, block: block, arguments: [address(nodes), ends, stride, steps]}

kind: kernel
description: The sum of a vector in two launches, each a tree in shared memory
source: reduction.cu
listing: reduction.sass

parameters:
  n: {default: 4194304, min: 1, max: 1073741824, description: Elements}
  block: {default: 256, choices: [32, 64, 128, 256, 512, 1024], description: Threads a block}
  per_thread: {default: 16, min: 1, max: 65536, description: Elements that a thread sums before the tree}

let:
  blocks: ceil_div(n, block * per_thread)

buffers:
  values: {type: uint32, shape: n, fill: randrange(1000)}
  sums: {type: uint32, shape: blocks}
  total:
    type: uint32
    shape: 1
    expect: sum(values[t] for t in range(n))

launches:
  - {kernel: reduce, grid: blocks, block: block, shared: 4 * block, arguments: [values, sums, n]}
  - {kernel: reduce, grid: 1, block: block, shared: 4 * block, arguments: [sums, total, blocks]}

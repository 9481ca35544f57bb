kind: kernel
description: A single-precision matrix product, from tiles in shared memory
source: sgemm-tiled.cu
listing: sgemm-tiled.sass

parameters:
  m: {default: 512, min: 1, max: 32768, description: Rows of A and C}
  n: {default: 512, min: 1, max: 32768, description: Columns of B and C}
  k: {default: 128, min: 1, max: 32768, description: Columns of A and rows of B}
  tile: {default: 16, min: 1, max: 32, description: "Side of a tile and of a block; 4, 8, 16 and 32 need no toolkit"}

buffers:
  a: {type: float32, shape: [m, k], fill: random() - 0.5}
  b: {type: float32, shape: [k, n], fill: random() - 0.5}
  c:
    type: float32
    shape: [m, n]
    expect: sum(a[i, t] * b[t, j] for t in range(k))

launches:
  - kernel: sgemm_tiled<${tile}>
    threads: [n, m]
    block: [tile, tile]
    arguments: [a, b, c, m, n, k]

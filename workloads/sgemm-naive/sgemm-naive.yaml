kind: kernel
description: A single-precision matrix product, every term read from global memory
source: sgemm-naive.cu
listing: sgemm-naive.sass

parameters:
  m: {default: 512, min: 1, max: 32768, description: Rows of A and C}
  n: {default: 512, min: 1, max: 32768, description: Columns of B and C}
  k: {default: 128, min: 1, max: 32768, description: Columns of A and rows of B}

buffers:
  a: {type: float32, shape: [m, k], fill: random() - 0.5}
  b: {type: float32, shape: [k, n], fill: random() - 0.5}
  c:
    type: float32
    shape: [m, n]
    expect: sum(a[i, t] * b[t, j] for t in range(k))

launches:
  - {kernel: sgemm, threads: [n, m], block: [16, 16], arguments: [a, b, c, m, n, k]}

kind: kernel
description: C += A x B in double precision, with a thin A and B
source: dgemm-update.cu
listing: dgemm-update.sass

parameters:
  n: {default: 512, min: 1, max: 32768, description: Side of C}
  k: {default: 64, min: 1, max: 32768, description: Columns of A and rows of B}

buffers:
  a: {type: float64, shape: [n, k], fill: random() - 0.5}
  b: {type: float64, shape: [k, n], fill: random() - 0.5}
  c:
    type: float64
    shape: [n, n]
    fill: random()
    expect: c[i, j] + sum(a[i, t] * b[t, j] for t in range(k))

launches:
  - {kernel: dgemm_update, threads: [n, n], block: [16, 16], arguments: [a, b, c, n, k]}

kind: kernel
description: c = a + b, an element a thread; bound by memory bandwidth
source: vector-add.cu
listing: vector-add.sass

parameters:
  n: {default: 2097152, min: 1, max: 1073741824, description: Elements}
  block: {default: 256, min: 1, max: 1024, description: Threads a block}

buffers:
  a: {type: float32, shape: n, fill: random()}
  b: {type: float32, shape: n, fill: random()}
  c:
    type: float32
    shape: n
    expect: a[i] + b[i]
    tolerance: 0

launches:
  - {kernel: vector_add, threads: n, block: block, arguments: [a, b, c, n]}

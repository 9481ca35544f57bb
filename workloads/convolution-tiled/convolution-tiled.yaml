kind: kernel
description: A k x k filter over an image, from tiles in shared memory
source: convolution-tiled.cu
listing: convolution-tiled.sass

parameters:
  height: {default: 512, min: 1, max: 16384, description: Rows of the image}
  width: {default: 640, min: 1, max: 16384, description: Columns of the image}
  k: {default: 5, min: 1, max: 32, description: Side of the filter}

variables:
  filter: {type: float32, shape: [k, k], fill: random()}

buffers:
  image: {type: float32, shape: [height, width], fill: random()}
  out:
    type: float32
    shape: [height, width]
    expect: sum(image[i + u, j + v] * filter[u, v] for u in range(k) for v in range(k))

launches:
  - kernel: convolve_tiled
    threads: [width, height]
    block: [32, 8]
    shared: (32 + k - 1) * (8 + k - 1) * 4
    arguments: [image, out, height, width, k]

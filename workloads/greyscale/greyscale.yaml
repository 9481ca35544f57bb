kind: kernel
description: An RGB frame to grey, a pixel a thread
source: greyscale.cu
listing: greyscale.sass

parameters:
  height: {default: 1080, min: 1, max: 16384, description: Rows of the random frame}
  width: {default: 1920, min: 1, max: 16384, description: Columns of the random frame}
  image: {default: "", description: A PNG or JPEG file to take in place of the random frame}
  output: {default: "", description: A PNG or JPEG file to write the grey frame to}
  block: {default: 256, min: 1, max: 1024, description: Threads a block}

buffers:
  rgb:
    type: uint8
    shape: [height, width, 3]
    fill: randrange(256)
    file: ${image}
  grey:
    type: uint8
    shape: ["size(rgb, 0)", "size(rgb, 1)"]
    expect: (rgb[i, j, 0] + rgb[i, j, 1] + rgb[i, j, 2]) // 3
    save: ${output}

launches:
  - {kernel: greyscale, threads: size(grey), block: block, arguments: [rgb, grey, size(grey)]}

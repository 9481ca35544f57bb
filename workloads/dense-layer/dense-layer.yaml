kind: kernel
description: A fully connected layer with ReLU over a batch, a neuron a thread
source: dense-layer.cu
listing: dense-layer.sass

parameters:
  inputs: {default: 128, min: 1, max: 32768, description: Inputs of a neuron}
  outputs: {default: 1024, min: 1, max: 32768, description: Neurons}
  batch: {default: 256, min: 1, max: 32768, description: Samples}

buffers:
  x: {type: float32, shape: [batch, inputs], fill: random()}
  weights: {type: float32, shape: [inputs, outputs], fill: random() - 0.5}
  bias: {type: float32, shape: outputs, fill: random() - 0.5}
  y:
    type: float32
    shape: [batch, outputs]
    expect: max(0, bias[j] + sum(x[i, t] * weights[t, j] for t in range(inputs)))

launches:
  - {kernel: dense, threads: [outputs, batch], block: 256, arguments: [x, weights, bias, y, inputs, outputs]}

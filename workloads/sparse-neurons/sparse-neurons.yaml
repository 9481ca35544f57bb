kind: kernel
description: One step of a sparsely connected network of threshold neurons; gathers that do not coalesce
source: sparse-neurons.cu
listing: sparse-neurons.sass

parameters:
  count: {default: 262144, min: 1, max: 67108864, description: Neurons}
  fan_in: {default: 16, min: 1, max: 10000, description: Connections into a neuron}
  reach: {default: 1024, min: 1, max: 67108864, description: A connection comes from among this many neighbours}

# The bytes of a neuron, from the lowest: firing, fatigue, threshold, excitation.
let:
  fatigue: neurons[n] >> 8 & 255
  threshold: neurons[n] >> 16 & 255
  input: sum((neurons[connections[c, n] >> 6] & 1) * ((connections[c, n] & 63) - 32) for c in range(fan_in))
  excitation: min(max((neurons[n] >> 24) // 2 + input, 0), 255)
  firing: excitation > threshold + fatigue

buffers:
  neurons:
    type: uint32
    shape: count
    fill: randrange(2) | randrange(32) << 8 | randrange(64) << 16 | randrange(256) << 24
  connections:
    type: uint32
    shape: {c: fan_in, n: count}
    fill: (n + randrange(reach) - reach // 2) % count << 6 | randrange(64)
  next:
    type: uint32
    shape: {n: count}
    expect: firing | (min(fatigue + 16, 255) if firing else fatigue // 2) << 8 | threshold << 16 | excitation << 24

launches:
  - {kernel: step_neurons, threads: count, block: 256, arguments: [neurons, connections, next, count, fan_in]}

# The layers and folding of cnvW1A1 in Xilinx's BNN-PYNQ. To fold it anew:
#   --set 'workload.layers.*.pe=auto' --set 'workload.layers.*.simd=auto'
format: 1
kind: network
description: CNV, FINN's binarised network for 32x32 colour images, as it was folded for the PYNQ-Z1
input: [32, 32, 3]
input_bits: 8
weight_bits: 1
activation_bits: 1
layers:
  - {name: c1, conv: 64, kernel: 3, activation: threshold, pe: 16, simd: 3}
  - {name: c2, conv: 64, kernel: 3, activation: threshold, pe: 32, simd: 32}
  - {name: p1, maxpool: 2}
  - {name: c3, conv: 128, kernel: 3, activation: threshold, pe: 16, simd: 32}
  - {name: c4, conv: 128, kernel: 3, activation: threshold, pe: 16, simd: 32}
  - {name: p2, maxpool: 2}
  - {name: c5, conv: 256, kernel: 3, activation: threshold, pe: 4, simd: 32}
  - {name: c6, conv: 256, kernel: 3, activation: threshold, pe: 1, simd: 32}
  - {name: d1, dense: 512, activation: threshold, pe: 1, simd: 4}
  - {name: d2, dense: 512, activation: threshold, pe: 1, simd: 8}
  - {name: d3, dense: 64, activation_bits: 16, pe: 4, simd: 1}

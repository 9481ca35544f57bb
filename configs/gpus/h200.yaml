format: 1
extends: h100
name: NVIDIA H200
description: H200 SXM (Hopper), 132 SMs and HBM3e
checked: false
l2: {size: {published: 60 MiB}, slices: 96}
dram:
  size: {published: 140 GiB}
  bandwidth: {published: 4814 GB/s}
  bus_bits: {published: 6016}
  channels: 94

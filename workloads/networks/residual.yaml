format: 1
kind: network
description: A small residual network for 32x32 colour images, with a plain and a projected skip path
input: [32, 32, 3]
layers:
  - {name: stem, conv: 16, kernel: 3, padding: 1, activation: relu}
  - {name: a1, conv: 16, kernel: 3, padding: 1, activation: relu}
  - {name: a2, conv: 16, kernel: 3, padding: 1}
  - {name: join_a, add: stem, activation: relu}
  - {name: b1, conv: 32, kernel: 3, stride: 2, padding: 1, activation: relu}
  - {name: b2, conv: 32, kernel: 3, padding: 1}
  - {name: project, from: join_a, conv: 32, kernel: 1, stride: 2}
  - {name: join_b, from: b2, add: project, activation: relu}
  - {name: pool, avgpool: global}
  - {name: classes, dense: 10}

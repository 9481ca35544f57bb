format: 1
kind: network
description: A perceptron for 28x28 digits, with three hidden layers
input: [784]
layers:
  - {name: hidden1, dense: 256, activation: relu}
  - {name: hidden2, dense: 256, activation: relu}
  - {name: hidden3, dense: 256, activation: relu}
  - {name: classes, dense: 10}

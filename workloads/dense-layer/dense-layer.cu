// y = relu(x W + bias) for a batch of inputs, a neuron a thread. Neighbouring neurons' weights are neighbours in
// memory, so a warp's loads coalesce.
__global__ void dense(const float* x, const float* weights, const float* bias, float* y, int inputs, int outputs) {
  const int neuron = blockIdx.x * blockDim.x + threadIdx.x, sample = blockIdx.y;
  if (neuron >= outputs) return;
  float sum = bias[neuron];
#pragma unroll 8
  for (int t = 0; t < inputs; ++t) sum += x[sample * inputs + t] * weights[t * outputs + neuron];
  y[sample * outputs + neuron] = fmaxf(sum, 0);
}

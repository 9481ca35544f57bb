// One step of a network of threshold neurons, a neuron a thread. A neuron and a connection are four bytes each.

struct alignas(4) Neuron {
  unsigned char firing, fatigue, threshold, excitation;
};

/// A connection holds its source neuron above a signed 6-bit weight. Connection `c` of neuron `n` is at
/// `c * count + n`, so reading the connections coalesces; reading their sources does not.
__global__ void step_neurons(const Neuron* neurons, const unsigned* connections, Neuron* next, int count, int fan_in) {
  const int n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n >= count) return;
  const Neuron neuron = neurons[n];
  int input = neuron.excitation / 2;
#pragma unroll 4
  for (int c = 0; c < fan_in; ++c) {
    const unsigned connection = connections[static_cast<size_t>(c) * count + n];
    input += neurons[connection >> 6].firing * (static_cast<int>(connection & 63) - 32);
  }
  const unsigned char excitation = min(max(input, 0), 255);
  const bool firing = excitation > neuron.threshold + neuron.fatigue;
  const unsigned char fatigue = firing ? min(neuron.fatigue + 16, 255) : neuron.fatigue / 2;
  next[n] = {firing, fatigue, neuron.threshold, excitation};
}

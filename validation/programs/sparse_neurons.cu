// Two steps of a sparsely connected recurrent network: each neuron gathers a fixed number of inputs.
#include <cuda_runtime.h>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CUDA_CHECK(call)                                                            \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(1);                                                                      \
    }                                                                               \
  } while (0)

static uint32_t randInt() {
  static uint32_t counter = 55106u;
  uint32_t z = (counter += 0x9e3779b9u);
  z = (z ^ (z >> 16)) * 0x85ebca6bu;
  z = (z ^ (z >> 13)) * 0xc2b2ae35u;
  return z ^ (z >> 16);
}
static float randFloat() { return (randInt() >> 8) * (1.0f / 16777216.0f); }

template <typename T>
static double weighted_sum(const std::vector<T>& v) {
  double s = 0.0;
  for (size_t i = 0; i < v.size(); i++) s += std::fabs((double)(float)v[i]) * (double)(1 + i % 251);
  return s;
}

struct Synapse {
  int source;
  float weight;
};

// Synapses are stored input-major, so neighbouring neurons read neighbouring entries.
__global__ void update_neurons(const Synapse* synapses, const float* state, float* next, int neurons, int fanIn) {
  int n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n >= neurons) return;
  float drive = 0.0f;
  for (int k = 0; k < fanIn; k++) {
    Synapse s = synapses[k * neurons + n];
    drive += s.weight * state[s.source];
  }
  next[n] = 1.0f / (1.0f + expf(-drive));
}

int main() {
  const int neurons = 70000, fanIn = 40;
  std::vector<Synapse> synapses(neurons * fanIn);
  for (Synapse& s : synapses) {
    s.source = randInt() % neurons;
    s.weight = 2.0f * randFloat() - 1.0f;
  }
  std::vector<float> state(neurons);
  for (size_t i = 0; i < state.size(); i++) state[i] = randFloat();
  Synapse* d_synapses;
  CUDA_CHECK(cudaMalloc(&d_synapses, synapses.size() * sizeof(Synapse)));
  CUDA_CHECK(cudaMemcpy(d_synapses, synapses.data(), synapses.size() * sizeof(Synapse), cudaMemcpyHostToDevice));
  float* d_state;
  CUDA_CHECK(cudaMalloc(&d_state, state.size() * sizeof(float)));
  CUDA_CHECK(cudaMemcpy(d_state, state.data(), state.size() * sizeof(float), cudaMemcpyHostToDevice));
  float* d_next;
  CUDA_CHECK(cudaMalloc(&d_next, neurons * sizeof(float)));

  update_neurons<<<(neurons + 255) / 256, 256>>>(d_synapses, d_state, d_next, neurons, fanIn);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  update_neurons<<<(neurons + 63) / 64, 64>>>(d_synapses, d_next, d_state, neurons, fanIn);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  std::vector<float> h_step1(neurons);
  CUDA_CHECK(cudaMemcpy(h_step1.data(), d_next, h_step1.size() * sizeof(float), cudaMemcpyDeviceToHost));
  printf("step1 %.9e\n", weighted_sum(h_step1));
  std::vector<float> h_step2(neurons);
  CUDA_CHECK(cudaMemcpy(h_step2.data(), d_state, h_step2.size() * sizeof(float), cudaMemcpyDeviceToHost));
  printf("step2 %.9e\n", weighted_sum(h_step2));

  CUDA_CHECK(cudaFree(d_synapses));
  CUDA_CHECK(cudaFree(d_state));
  CUDA_CHECK(cudaFree(d_next));
  return 0;
}

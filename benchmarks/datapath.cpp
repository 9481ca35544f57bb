#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "sim/core/bundled.h"
#include "sim/datapath/timing.h"
#include "sim/network/load.h"

namespace warpline::datapath {
namespace {

network::Network resnet50() {
  std::string text = "kind: network\ninput: [224, 224, 3]\nlayers:\n";
  text += "- {conv: 64, kernel: 7, stride: 2, padding: 3}\n- {name: b0, maxpool: 3, stride: 2, padding: 1}\n";
  int block = 0, width = 64;
  for (const int blocks : {3, 4, 6, 3}) {
    for (int i = 0; i < blocks; ++i, ++block) {
      const int stride = i == 0 && width > 64 ? 2 : 1;
      if (i == 0) text += fmt::format("- {{name: p{}, conv: {}, kernel: 1, stride: {}}}\n", block, 4 * width, stride);
      text +=
          fmt::format("- {{from: b{0}, conv: {1}, kernel: 1}}\n- {{conv: {1}, kernel: 3, stride: {2}, padding: 1}}\n",
                      block, width, stride);
      text += fmt::format("- {{conv: {}, kernel: 1}}\n- {{name: b{}, add: {}{}}}\n", 4 * width, block + 1,
                          i == 0 ? 'p' : 'b', block);
    }
    width *= 2;
  }
  std::vector<std::filesystem::path> files;
  network::Network net =
      network::read_layers(parse_yaml(text + "- {avgpool: global}\n- {dense: 1000}", "ResNet-50"), files);
  for (network::Layer& layer : net.layers) layer.weight_bits = layer.activation_bits = 8;
  return net;
}

/// Folding, FIFO sizing and simulation together.
void plan_and_simulate(benchmark::State& state, const network::Network& net, const char* chip, Count frames) {
  const Config config = read_config(Parameters(Settings::load(chip)));
  while (state.KeepRunning())
    state.counters["cycles"] = static_cast<double>(simulate(plan(net, config), config, frames).total);
}

BENCHMARK_CAPTURE(plan_and_simulate, cnv_10000_frames, network::load_workload(locate(Bundle::Workloads, "cnv")).network,
                  "fpga", 10000)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(plan_and_simulate, resnet50, resnet50(), "asic", 4)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace warpline::datapath

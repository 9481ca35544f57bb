// Warp instructions a CPU second for each bundled kernel workload, at its default size, on a whole H100 and one thread.
// The time is that of a whole run: building the GPU, filling the buffers, simulating and checking the output.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "sim/core/bundled.h"
#include "sim/gpu/simulated_gpu.h"
#include "sim/workload/kernel_workload.h"

namespace warpline {
namespace {

constexpr const char* rate = "warp_instructions";

void simulate(benchmark::State& state, const std::string& name, bool functional) {
  double instructions = 0;
  while (state.KeepRunning()) {
    const auto device = gpu::make_simulated_gpu(Parameters(Settings::load("h100")), {.functional = functional});
    const Results results = workload::run(workload::load_kernel_workload(name), *device);
    for (const Results& kernel : results.items("kernels")) instructions += kernel.number("warp_instructions");
  }
  state.counters[rate] = benchmark::Counter(instructions, benchmark::Counter::kIsRate);
}

/// Adds the geometric mean of each mode's rates.
class MeanReporter : public benchmark::ConsoleReporter {
 public:
  MeanReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const std::string name = run.benchmark_name();
      Logarithms& mode = modes_[name.substr(0, name.find('/'))];
      mode.sum += std::log(run.counters.at(rate));
      ++mode.count;
    }
  }

  void Finalize() override {
    for (const auto& [name, mode] : modes_) {
      GetOutputStream() << fmt::format("Geometric mean, {}: {:.1f} million warp instructions a CPU second\n", name,
                                       std::exp(mode.sum / mode.count) / 1e6);
    }
  }

 private:
  struct Logarithms {
    double sum = 0;
    int count = 0;
  };
  std::map<std::string, Logarithms> modes_;
};

void register_benchmarks() {
  for (const bool functional : {false, true}) {
    for (const std::filesystem::path& file : bundled_files(Bundle::Workloads)) {
      if (load_yaml(file).at("kind").text() != "kernel") continue;
      const std::string name = file.stem(), title = (functional ? "functional/" : "timed/") + name;
      benchmark::RegisterBenchmark(title.c_str(), simulate, name, functional)->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace
}  // namespace warpline

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 2;
  warpline::register_benchmarks();
  warpline::MeanReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}

#include "sim/gpu/simulated_gpu.h"
#include "sim/report/gpu_page.h"
#include "sim/study/machine.h"
#include "sim/workload/kernel_workload.h"

namespace warpline::study {
namespace {

Prepared prepare_kernels(const Parameters& config, const Request& request) {
  const auto is_on = [&](const char* name) { return request.options.find(name) && request.options.at(name).flag(); };
  const auto count = [&](const char* name, Range range) {
    return static_cast<int>(request.options.find(name) ? request.options.at(name).integer(range) : range.min);
  };
  const gpu::Options how{.functional = is_on("functional"),
                         .cold_caches = is_on("cold-caches"),
                         .reference = is_on("reference"),
                         .threads = count("threads", {1, 1024})};
  const workload::RunOptions runs{.warmup = count("warmup", {0, 1000})};

  // Each reading declares the parameters again, so the run gets a set of its own.
  gpu::describe_gpu(config);
  const workload::KernelWorkload kernels = workload::load_kernel_workload(request.file, request.overrides);
  return {kernels.parameters, workload::input_files(kernels),
          [=] { return workload::run(kernels, *gpu::make_simulated_gpu(Parameters(config.settings()), how), runs); }};
}

}  // namespace

Machine gpu_machine() {
  return {.kind = "gpu",
          .workloads = {"kernel"},
          .example_workload = "vector-add",
          .example_config = "h100",
          .options = {{"cold-caches", "", "run each launch alone and from empty caches"},
                      {"warmup", "N", "run the launches N times before the run that counts"},
                      {"functional", "", "compute values only, with no timing"},
                      {"threads", "N", "share the SMs among N host threads; the results stay the same"},
                      {"reference", "", "step every SM cycle by cycle: slow, with the same results"}},
          .headline = {"cycles", "seconds", "ipc", "achieved_warps", "dram_bandwidth", "mean_load_latency",
                       "l1_hit_rate", "l2_hit_rate", "warp_instructions", "thread_instructions"},
          .declare = [](const Parameters& config) { gpu::describe_gpu(config); },
          .prepare = prepare_kernels,
          .page = report::gpu_page};
}

}  // namespace warpline::study

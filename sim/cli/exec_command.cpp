#include <fmt/core.h>

#include <cstring>

#include "sim/cli/outputs.h"
#include "sim/exec/program.h"
#include "sim/report/gpu_page.h"

namespace warpline::cli {
namespace {

int run_exec(const Arguments& arguments) {
  exec::Setup setup{arguments.text("config"),
                    arguments.assignments(),
                    {.functional = arguments.has("functional"), .cold_caches = arguments.has("cold-caches")}};
  if (arguments.has("threads")) setup.options.threads = static_cast<int>(arguments.value("threads").integer({1, 1024}));
  const Parameters parameters = setup.parameters();
  gpu::describe_gpu(parameters);
  std::vector<std::filesystem::path> inputs = parameters.settings().files();
  inputs.emplace_back(arguments.program[0]);
  const Outputs outputs(arguments, inputs);

  exec::Execution execution = exec::run_program({arguments.program, arguments.all("nvcc")}, setup);
  if (const int signal = execution.outcome.signal) {
    fmt::print(stderr, "warpline: the program was ended by signal {} ({})\n", signal, strsignal(signal));
  }
  if (execution.verdict == exec::Verdict::Refused) return execution.exit_status();

  report::Record record{.command = arguments.typed,
                        .workload = arguments.program[0],
                        .config = parameters.settings().name(),
                        .parameters = parameters.resolved(),
                        .results = std::move(execution.results)};
  for (const char* option : {"functional", "cold-caches"}) {
    if (arguments.has(option)) record.options[option] = "true";
  }
  outputs.write("json", [&] { return to_json(record); });
  outputs.write("html", [&] { return to_html(gpu_page(record, report::Detail::Full)); });
  if (!record.results.items("kernels").empty()) {
    report::print(report::gpu_page(record, report::Detail::Screen), stderr);
  } else if (execution.verdict == exec::Verdict::Done) {
    fmt::print(stderr, "warpline: {}\n",
               execution.outcome.signal != 0 ? "no kernel had been seen to finish; one may have been running"
                                             : "the program ran no kernel");
  }
  return execution.exit_status();
}

Command exec_command() {
  return {.name = "exec",
          .usage = "--config CONFIG [OPTION]... -- PROGRAM [ARGUMENT]...",
          .summary = "Run an unmodified CUDA program on a simulated GPU",
          .details =
              "PROGRAM is linked with 'nvcc -cudart shared', or is a script that starts such programs, or a .cu file.\n"
              "Its standard output and exit status are left alone, except that a fault or deadlock gives status 1\n"
              "and something that cannot be simulated status 2. The summary goes to standard error.\n\n"
              "  warpline exec --config h100 -- ./program 1024\n"
              "  warpline exec --config a100 --functional --nvcc=-DN=64 -- program.cu",
          .options = {config_option(),
                      set_option(),
                      {"cold-caches", "", "run each launch alone and from empty caches"},
                      {"functional", "", "compute values without timing"},
                      {"threads", "N", "host threads to simulate with"},
                      {"nvcc", "OPTION", "one more option for compiling a .cu file; may be repeated", true},
                      json_option(),
                      html_option()},
          .takes_program = true,
          .run = run_exec};
}

const Registration exec_registration(exec_command);

}  // namespace
}  // namespace warpline::cli
